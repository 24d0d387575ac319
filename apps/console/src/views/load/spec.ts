// Reads and changes single settings of a spec, and leaves the rest of it as it is.
import { isObject, type Json, type JsonObject, writeJson } from "../../api/json";

/** A column that no input has, so that every row gets the `missingValue`. */
export const NO_TIME_COLUMN = "!!!_no_such_column_!!!";
export const CONSTANT_TIME = { column: NO_TIME_COLUMN, missingValue: "1970-01-01T00:00:00Z" };

const PARENTS: Partial<Record<string, string>> = {
  inputSource: "ioConfig",
  inputFormat: "ioConfig",
  dataSource: "dataSchema",
  timestampSpec: "dataSchema",
  transformSpec: "dataSchema",
  dimensionsSpec: "dataSchema",
  metricsSpec: "dataSchema",
  granularitySpec: "dataSchema",
};
const PARSE_SPEC_NAMES: Partial<Record<string, string>> = {
  type: "format",
  findColumnsFromHeader: "hasHeaderRow",
};

function memberOf(value: Json | undefined, keys: string[]): Json | undefined {
  return keys.reduce(
    (inner, key) => (Array.isArray(inner) ? inner[Number(key)] : isObject(inner) ? inner[key] : undefined),
    value,
  );
}

function withMember(within: Json | undefined, [key, ...rest]: string[], value?: Json): Json | undefined {
  if (key === undefined) {
    return value;
  }
  if (value === undefined && memberOf(within, [key]) === undefined) {
    return within;
  }
  const inner = withMember(memberOf(within, [key]), rest, value);
  if (Array.isArray(within)) {
    return inner === undefined ? within.toSpliced(Number(key), 1) : within.toSpliced(Number(key), 1, inner);
  }
  const members = Object.entries({ ...(isObject(within) ? within : {}), [key]: inner });
  return Object.fromEntries(members.filter(([, member]) => member !== undefined));
}

/** Older specs have no "spec" around their parts, a parser for a format, or a firehose for a source. */
function keysOf(spec: JsonObject, setting: string): string[] {
  const body = spec.spec === undefined && (spec.dataSchema ?? spec.ioConfig) ? [] : ["spec"];
  const [part = "", ...rest] = setting.split("/");
  const parseSpec = [...body, "dataSchema", "parser", "parseSpec"];
  const firehose = [...body, "ioConfig", "firehose"];
  const parent = PARENTS[part];
  const usual = [...body, ...(parent ? [parent] : []), part];
  if (memberOf(spec, usual) === undefined) {
    if (memberOf(spec, parseSpec) && part === "inputFormat") {
      return [...parseSpec, ...rest.map((key, at) => (at === 0 ? (PARSE_SPEC_NAMES[key] ?? key) : key))];
    }
    if (memberOf(spec, parseSpec) && (part === "timestampSpec" || part === "dimensionsSpec")) {
      return [...parseSpec, part, ...rest];
    }
    if (memberOf(spec, firehose) && part === "inputSource") {
      return [...firehose, ...rest];
    }
  }
  return [...usual, ...rest];
}

/** A setting is named from its part on, as in "timestampSpec/format" or "metricsSpec/0/name". */
export function get(spec: JsonObject, setting: string): Json | undefined {
  return memberOf(spec, keysOf(spec, setting)) ?? undefined;
}

export type Changes = Record<string, Json | undefined>;

/** A setting that is undefined is removed. */
export function changed(spec: JsonObject, changes: Changes): JsonObject {
  return Object.entries(changes).reduce(
    (next, [setting, value]) => withMember(next, keysOf(next, setting), value) as JsonObject,
    spec,
  );
}

export function textAt(spec: JsonObject, setting: string): string {
  const value = get(spec, setting);
  return typeof value === "string" ? value : "";
}

export function listAt(spec: JsonObject, setting: string): Json[] {
  const value = get(spec, setting);
  return Array.isArray(value) ? value : [];
}

/** A spec may write a flag as a string. */
export function flagAt(spec: JsonObject, setting: string, fallback = false): boolean {
  const value = get(spec, setting) ?? fallback;
  return value === true || (typeof value === "string" && value.toLowerCase() === "true");
}

export function isSame(one: Json | undefined, other: Json | undefined): boolean {
  return writeJson(one ?? null) === writeJson(other ?? null);
}

/** Of a dimension, a metric or a transform. */
export function nameOf(entry: Json | undefined): string {
  const name = isObject(entry) ? entry.name : entry;
  return typeof name === "string" ? name : "";
}

export function typeOf(dimension: Json | undefined): string {
  return isObject(dimension) && typeof dimension.type === "string" ? dimension.type : "string";
}

export function isStream(spec: JsonObject): boolean {
  return spec.type === "kafka" || spec.type === "push";
}

export function hasParser(spec: JsonObject): boolean {
  return get(spec, "dataSchema/parser") !== undefined;
}

export type Mode = "append" | "chunks" | "intervals" | "all";

/** What a task does to the rows that are already there. */
export function modeOf(spec: JsonObject): Mode {
  if (flagAt(spec, "ioConfig/dropAll")) {
    return "all";
  }
  if (flagAt(spec, "ioConfig/dropExisting")) {
    return "intervals";
  }
  return flagAt(spec, "ioConfig/appendToExisting") ? "append" : "chunks";
}
