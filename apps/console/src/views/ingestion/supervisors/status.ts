// A supervisor's status, and its course. The node keeps no history of lag, so each reading adds a sample.
import { useQuery, type UseQueryResult } from "@tanstack/react-query";

import { queryClient, REFRESH_MS } from "../../../api/hooks";
import { call, path } from "../../../api/http";
import { INDEXER } from "../../../api/routes";
import { formatCompact, formatCount } from "../../../ui/format";
import type { BadRow, RowCounts } from "../rows";

const KEPT_MS = 3_600_000;
const LEAST_GAP_MS = 1000;
/** A browser wakes a hidden tab only once a minute. */
const MOST_GAP_MS = 90_000;

export type Offsets = Partial<Record<string, number | bigint>>;

export interface State {
  dataSource: string;
  state: string;
  detailedState: string;
  healthy: boolean;
  suspended: boolean;
}

export interface Peon {
  id: string;
  type: "ACTIVE" | "PUBLISHING";
  group: number;
  role: string;
  worker?: string;
  startTime: string;
}

export interface Status extends State {
  stream: string;
  aggregateLag?: number;
  latestOffsets: Offsets;
  currentOffsets: Offsets;
  publishedOffsets: Offsets;
  minimumLag: Offsets;
  activeTasks: Peon[];
  publishingTasks: Peon[];
  recentErrors: { timestamp: string; message: string }[];
  rowStats: RowCounts;
  unparseableEvents: BadRow[];
}

export interface Sample {
  time: number;
  lag: number | null;
  /** Counted since the peons started. */
  loaded: number;
  dropped: number;
  /** For each second since the sample before. */
  loadedRate: number | null;
  droppedRate: number | null;
}

export interface Course {
  status: Status;
  samples: Sample[];
}

export function supervisorRoute(id: string): string {
  return INDEXER + path`/supervisor/${id}`;
}

function rateOf(rows: number, millis: number): number {
  return Number(((rows * 1000) / millis).toPrecision(3));
}

function withSample(samples: Sample[], time: number, { aggregateLag, rowStats }: Status): Sample[] {
  const loaded = rowStats.processed + rowStats.processedWithError;
  const dropped = rowStats.unparseable + rowStats.thrownAway;
  const sample = { time, lag: aggregateLag ?? null, loaded, dropped, loadedRate: null, droppedRate: null };
  const kept = samples.filter((each) => each.time > time - KEPT_MS);
  const last = kept.at(-1);
  if (!last) {
    return [sample];
  }
  const gap = time - last.time;
  if (gap < LEAST_GAP_MS) {
    return kept;
  }
  if (gap > MOST_GAP_MS) {
    return [...kept, { ...sample, time: last.time + REFRESH_MS, lag: null }, sample];
  }
  // Counts that fell are those of new peons, and tell no rate.
  return loaded < last.loaded || dropped < last.dropped
    ? [...kept, sample]
    : [
        ...kept,
        {
          ...sample,
          loadedRate: rateOf(loaded - last.loaded, gap),
          droppedRate: rateOf(dropped - last.dropped, gap),
        },
      ];
}

export function useCourse(id: string): UseQueryResult<Course> {
  return useQuery({
    queryKey: ["course", id],
    queryFn: async ({ queryKey, signal }) => {
      const { generationTime, payload } = await call<{ generationTime: string; payload: Status }>(
        `${supervisorRoute(id)}/status`,
        { signal },
      );
      const earlier = queryClient.getQueryData<Course>(queryKey)?.samples ?? [];
      return { status: payload, samples: withSample(earlier, Date.parse(generationTime), payload) };
    },
    gcTime: KEPT_MS,
    refetchIntervalInBackground: true,
  });
}

export function formatLag({ status: { aggregateLag } }: Course): string {
  return aggregateLag === undefined ? "unknown" : formatCount(aggregateLag);
}

export function formatRate({ samples }: Course): string {
  const rate = samples.at(-1)?.loadedRate ?? null;
  return rate === null ? "…" : formatCompact(rate);
}
