// What of an answer can be drawn.
import type { Json } from "../../api/json";
import type { Rows } from "../../api/sql";
import { formatValue } from "../../ui/format";
import type { Series } from "../../ui/TimeChart";

export const MOST_SERIES = 6;

/** Places of columns. */
export interface Roles {
  /** Of the first column that has more than one time. */
  time: number | undefined;
  numbers: number[];
  others: number[];
}

export function numberOf(value: Json | undefined): number | null {
  return typeof value === "number" || typeof value === "bigint" ? Number(value) : null;
}

function timeOf(value: Json | undefined): number {
  return typeof value === "string" ? Date.parse(value) : NaN;
}

export function rolesOf({ columns, rows }: Rows): Roles {
  const places = [...columns.keys()];
  const times = places.filter((at) => ["TIMESTAMP", "DATE"].includes(columns[at]?.type ?? ""));
  const numbers = places.filter((at) => rows.some((row) => numberOf(row[at]) !== null));
  return {
    time: times.find((at) => new Set(rows.map((row) => timeOf(row[at])).filter(Number.isFinite)).size > 1),
    numbers,
    others: places.filter((at) => !numbers.includes(at) && !times.includes(at)),
  };
}

interface Lines {
  times: number[];
  /** The largest ones. */
  series: Series[];
  seriesInAll: number;
  /** Whether any point is the sum of several rows. */
  hasSums: boolean;
}

/** A line for each value of the column `split`, or one in all. */
export function linesOf({ columns, rows }: Rows, time: number, value: number, split?: number): Lines {
  const lines = new Map<string, { points: Map<number, number>; size: number }>();
  const times = new Set<number>();
  let hasSums = false;
  for (const row of rows.filter((each) => Number.isFinite(timeOf(each[time])))) {
    const [at, number] = [timeOf(row[time]), numberOf(row[value])];
    times.add(at);
    if (number !== null) {
      const name = split === undefined ? (columns[value]?.name ?? "") : formatValue(row[split]) || "empty";
      const line = lines.get(name) ?? { points: new Map<number, number>(), size: 0 };
      hasSums ||= line.points.has(at);
      line.points.set(at, (line.points.get(at) ?? 0) + number);
      line.size += Math.abs(number);
      lines.set(name, line);
    }
  }
  const ascending = [...times].sort((one, other) => one - other);
  const series = [...lines]
    .sort(([, one], [, other]) => other.size - one.size)
    .slice(0, MOST_SERIES)
    .map(([name, { points }]) => ({ name, values: ascending.map((at) => points.get(at) ?? null) }));
  return { times: ascending, series, seriesInAll: lines.size, hasSums };
}
