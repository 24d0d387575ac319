// How many events a stored row stands for. Only a metric that counts them can tell.
import { useQuery, type UseQueryResult } from "@tanstack/react-query";

import { parseJson } from "../../api/json";
import { readMetadata } from "../../api/metadata";
import { quoteName, quoteText, sqlObjects } from "../../api/sql";
import type { Totals } from "./totals";

/** A larger datasource is scanned only when the user asks. */
const MOST_ROWS_UNASKED = 10_000_000;
const LASTS_MS = 600_000;
const SELDOM = { staleTime: LASTS_MS, gcTime: LASTS_MS, refetchInterval: LASTS_MS };

export interface Rollup {
  /** Null if the segments differ. */
  isOn: boolean | null;
  /** The aggregator that combines each metric. */
  aggregators: Map<string, string>;
  /** The metric that counts events, as far as can be told. */
  counter: string | undefined;
}

interface StreamSpec {
  spec?: StreamSpec;
  dataSchema?: { metricsSpec?: { type: string; name: string }[] };
}

async function streamCounters(name: string, signal: AbortSignal): Promise<string[]> {
  const query = `SELECT spec FROM sys.supervisors WHERE datasource = ${quoteText(name)}`;
  return (await sqlObjects<{ spec: string }>(query, signal)).flatMap((row) => {
    const posted = parseJson(row.spec) as StreamSpec;
    const metrics = (posted.spec ?? posted).dataSchema?.metricsSpec ?? [];
    return metrics.filter(({ type }) => type === "count").map((metric) => metric.name);
  });
}

/** Segments show a count as a longSum, so it is known only by a stream's spec or by its usual name. */
async function readRollup({ name, hasStream }: Totals, signal: AbortSignal): Promise<Rollup> {
  const metadata = await readMetadata(name, signal);
  const aggregators = new Map(
    Object.entries(metadata?.aggregators ?? {}).map(([metric, how]) => [metric, how?.type ?? "unknown"]),
  );
  const candidates = [...(hasStream ? await streamCounters(name, signal) : []), "count"];
  const counter = candidates.find((metric) => aggregators.get(metric) === "longSum");
  return { isOn: metadata?.rollup ?? null, aggregators, counter };
}

/** As part of a key, it has a small datasource looked at again whenever it has doubled or halved. */
function magnitudeOf({ rows }: Totals): number {
  return Math.floor(Math.log2(Math.min(rows + 1, MOST_ROWS_UNASKED)));
}

/** Of the latest week of segments. */
export function useRollup(totals: Totals): UseQueryResult<Rollup> {
  return useQuery({
    queryKey: ["rollup", totals.name, magnitudeOf(totals)],
    queryFn: ({ signal }) => readRollup(totals, signal),
    enabled: totals.rows > 0,
    ...SELDOM,
  });
}

/** Scans the counter. Null if no row has one. */
export function useRatio(totals: Totals, counter: string): UseQueryResult<number | null> {
  const column = quoteName(counter);
  const query = `SELECT CAST(SUM(${column}) AS DOUBLE) / NULLIF(COUNT(${column}), 0) AS ratio
    FROM druid.${quoteName(totals.name)}`;
  return useQuery({
    queryKey: ["rollup ratio", query, magnitudeOf(totals)],
    queryFn: async ({ signal }) =>
      (await sqlObjects<{ ratio: number | null }>(query, signal))[0]?.ratio ?? null,
    enabled: totals.rows <= MOST_ROWS_UNASKED,
    ...SELDOM,
  });
}
