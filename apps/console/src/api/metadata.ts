// What a datasource's latest week of segments says of how its rows were made.
import { call } from "./http";
import type { Json } from "./json";
import { NATIVE_ROUTE } from "./routes";

export interface Metadata {
  numRows: number;
  aggregators: Record<string, { type: string } | null> | null;
  /** Null where segments differ. */
  rollup: boolean | null;
  queryGranularity: Json;
}

/** Undefined if it has no segment. */
export async function readMetadata(dataSource: string, signal: AbortSignal): Promise<Metadata | undefined> {
  const body = {
    queryType: "segmentMetadata",
    dataSource,
    merge: true,
    toInclude: { type: "none" },
    analysisTypes: ["aggregators", "rollup", "queryGranularity"],
    aggregatorMergeStrategy: "latest",
  };
  return (await call<Metadata[]>(NATIVE_ROUTE, { body, signal }))[0];
}
