// Makes one proposal of those for each file, so that no file's columns are lost.
import type { Json, JsonObject } from "../../api/json";
import { formatValue } from "../../ui/format";
import type { Doubt } from "./draft";
import { changed, get, isSame, listAt, nameOf, textAt, typeOf } from "./spec";

export interface Proposal {
  spec: JsonObject;
  rowsSampled: number;
  ambiguities: Doubt[];
}

type Named = [file: string, proposal: Proposal];

export const TIME_FORMAT = "timestampSpec.format";
const WIDENING = ["long", "double", "string"];
const SHARED = [
  ["inputFormat/type", "format"],
  ["inputFormat/delimiter", "delimiter"],
  ["inputFormat/encoding", "encoding"],
  ["inputFormat/skipHeaderRows", "number of title lines"],
  ["inputFormat/columns", "header"],
  ["timestampSpec/column", "time column"],
] as const;

function refuse(what: string, setting: string, ...files: Named[]): never {
  const values = files.map(
    ([name, { spec }]) => `${name} has ${formatValue(get(spec, setting) ?? "the default")}`,
  );
  throw new Error(
    `The files differ in their ${what}: ${values.join(", and ")}. Load them one after the other.`,
  );
}

function timeFormatsOf({ spec, ambiguities }: Proposal): string[] {
  const others = ambiguities.find(({ setting }) => setting === TIME_FORMAT)?.alternatives ?? [];
  return [textAt(spec, "timestampSpec/format"), ...others];
}

/** By name. Of two dimensions, the one whose type holds both's values. */
function unionOf(all: Named[], setting: string): Json[] {
  const entries = new Map<string, Json>();
  for (const entry of all.flatMap(([, { spec }]) => listAt(spec, setting))) {
    const known = entries.get(nameOf(entry));
    if (!known || WIDENING.indexOf(typeOf(entry)) > WIDENING.indexOf(typeOf(known))) {
      entries.set(nameOf(entry), entry);
    }
  }
  return [...entries.values()];
}

/** Throws if no one spec can read them all. */
export function unite(all: Named[]): Proposal {
  const [first, ...others] = all;
  if (!first) {
    throw new Error("Choose one or more files.");
  }
  let formats = timeFormatsOf(first[1]);
  for (const other of others) {
    for (const [setting, what] of SHARED) {
      if (!isSame(get(first[1].spec, setting), get(other[1].spec, setting))) {
        refuse(what, setting, first, other);
      }
    }
    formats = formats.filter((format) => timeFormatsOf(other[1]).includes(format));
    if (formats.length === 0) {
      refuse("time format", "timestampSpec/format", first, other);
    }
  }
  const paths = unionOf(all, "inputFormat/flattenSpec/fields");
  const spec = changed(first[1].spec, {
    "inputFormat/flattenSpec/fields": paths.length > 0 ? paths : undefined,
    "inputFormat/decimalSeparator": all
      .map(([, each]) => get(each.spec, "inputFormat/decimalSeparator"))
      .find(Boolean),
    "timestampSpec/format": formats.find(Boolean),
    "dimensionsSpec/dimensions": unionOf(all, "dimensionsSpec/dimensions"),
  });
  // Each bad row and each partial sample is worth a line, but one time zone or format for all files is enough.
  const doubts = new Map(
    all
      .flatMap(([, { ambiguities }]) => ambiguities)
      .map((doubt) => (doubt.setting === TIME_FORMAT ? { ...doubt, alternatives: formats.slice(1) } : doubt))
      .filter(({ setting }) => setting !== TIME_FORMAT || formats.length > 1)
      .map((doubt) => [
        /^(timestampSpec|inputFormat)/.test(doubt.setting) ? doubt.setting : doubt.message,
        doubt,
      ]),
  );
  return { ...first[1], spec, ambiguities: [...doubts.values()] };
}
