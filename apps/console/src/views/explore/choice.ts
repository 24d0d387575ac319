// What the user has chosen, all of which is in the URL.
import { parseJson, writeJson } from "../../api/json";
import type { Measure, Shape } from "./shape";
import { parseSpan, RANGES, type Span } from "./time";

/** A number is its digits. */
export type Filter = [column: string, value: string | null];

export interface Choice {
  filters: Filter[];
  measure: Measure;
  range: string;
  /** In place of the range. */
  zoom: Span | undefined;
  /** The parameters that mean nothing, as they are written. */
  ignored: string[];
}

function parseFilter(text: string): Filter | undefined {
  try {
    const filter = parseJson(text);
    const [column, value] = Array.isArray(filter) ? filter : [];
    return typeof column === "string" && (typeof value === "string" || value === null)
      ? [column, value]
      : undefined;
  } catch {
    return undefined;
  }
}

export function choiceIn(parameters: URLSearchParams, { measures }: Shape): Choice {
  const ignored: string[] = [];
  function read<T>(name: string, parse: (text: string) => T | undefined): T[] {
    return [...new Set(parameters.getAll(name))].flatMap((text) => {
      const parsed = parse(text);
      if (parsed === undefined) {
        ignored.push(`${name}=${text}`);
        return [];
      }
      return [parsed];
    });
  }
  return {
    filters: read("filter", parseFilter),
    measure: read("measure", (text) => measures.find(({ value }) => value === text))[0] ?? measures[0],
    range: read("range", (text) => RANGES.find(({ value }) => value === text))[0]?.value ?? "",
    zoom: read("zoom", parseSpan)[0],
    ignored,
  };
}

export function hasFilter(filters: Filter[], [column, value]: Filter): boolean {
  return filters.some((each) => each[0] === column && each[1] === value);
}

/** The parameters after the filter is added, or removed if it is there. */
export function toggled(filters: Filter[], filter: Filter): string[] {
  const next = hasFilter(filters, filter)
    ? filters.filter((each) => !hasFilter([each], filter))
    : [...filters, filter];
  return next.map((each) => writeJson(each));
}
