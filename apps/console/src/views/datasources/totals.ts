// What every datasource holds.
import { useQuery, type UseQueryResult } from "@tanstack/react-query";

import { REFRESH_MS } from "../../api/hooks";
import { call } from "../../api/http";
import { COORDINATOR } from "../../api/routes";
import { sqlObjects } from "../../api/sql";

export interface Totals {
  name: string;
  rows: number;
  liveRows: number;
  bytes: number;
  segments: number;
  unserved: number;
  /** Null if it has no rows in use. */
  start: number | bigint | null;
  end: number | bigint | null;
  hasStream: boolean;
}

/** Of a row of sys.segments, in milliseconds. Its text does not sort by time in all years. */
export const START = `TIMESTAMP_TO_MILLIS(TIME_PARSE("start"))`;
export const END = `TIMESTAMP_TO_MILLIS(TIME_PARSE("end"))`;

const TOTALS = `
  SELECT datasource AS name, SUM(num_rows) AS "rows", SUM(num_rows * is_realtime) AS liveRows,
    SUM(size) AS bytes, SUM(is_published) AS segments, SUM(1 - is_available) AS unserved,
    MIN(${START}) AS "start", MAX(${END}) AS "end"
  FROM sys.segments GROUP BY 1`;

const NOTHING = { rows: 0, liveRows: 0, bytes: 0, segments: 0, unserved: 0, start: null, end: null };

async function readTotals(signal: AbortSignal): Promise<Totals[]> {
  const [inUse, stored, streams] = await Promise.all([
    sqlObjects<Omit<Totals, "hasStream">>(TOTALS, signal),
    call<string[]>(`${COORDINATOR}/metadata/datasources?includeUnused`, { signal }),
    // The rest is worth showing without an overlord.
    sqlObjects<{ name: string }>("SELECT datasource AS name FROM sys.supervisors", signal).catch(() => []),
  ]);
  const byName = new Map(inUse.map((totals) => [totals.name, totals]));
  const streamed = new Set(streams.map(({ name }) => name));
  return [...new Set([...byName.keys(), ...stored, ...streamed])]
    .toSorted()
    .map((name) => ({ name, ...NOTHING, ...byName.get(name), hasStream: streamed.has(name) }));
}

/** Any listing of segments costs the coordinator time for all of them, so many are listed seldom. */
function paceOf(all: Totals[] = []): number {
  const segments = all.reduce((sum, totals) => sum + totals.segments, 0);
  return Math.min(Math.max(segments, REFRESH_MS), 120_000);
}

/** An earlier listing that lacks `wanted` is not relied on. */
export function useTotals(wanted?: string): UseQueryResult<Totals[]> {
  return useQuery({
    queryKey: ["datasource totals"],
    queryFn: ({ signal }) => readTotals(signal),
    refetchInterval: ({ state }) => paceOf(state.data),
    staleTime: ({ state }) => paceOf(state.data) - REFRESH_MS,
    refetchOnMount: ({ state }) =>
      wanted === undefined || state.data?.some(({ name }) => name === wanted) ? true : "always",
  });
}

/** The refetchInterval for whatever else lists segments. */
export function usePace(): number {
  return paceOf(useTotals().data);
}
