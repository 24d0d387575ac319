// What a datasource offers to split by and to measure.
import { useQuery, type UseQueryResult } from "@tanstack/react-query";

import { REFRESH_MS } from "../../api/hooks";
import { call } from "../../api/http";
import type { Json } from "../../api/json";
import { type Column, quoteName, quoteText, sqlObjects } from "../../api/sql";

export interface Measure {
  /** As in the URL. */
  value: string;
  title: string;
  sql: string;
}

export interface Shape {
  datasource: string;
  columns: Column[];
  /** Those of text first. */
  dimensions: Column[];
  /** The first is the default. */
  measures: [Measure, ...Measure[]];
  hasRows: boolean;
  isRolledUp: boolean;
  granularity: string;
}

interface Metadata {
  numRows: number;
  aggregators: Record<string, { type: string }> | null;
  /** Null where segments differ. */
  rollup: boolean | null;
  queryGranularity: Json;
}

export const NUMBER_TYPES = ["BIGINT", "FLOAT", "DOUBLE"];
export const ROWS = "rows";

// A stored count is a sum like any other, so only its name tells.
const COUNT_NAME = /^_*(count|cnt|events|rows|hits|(event|row)_?count|num_?(events|rows))$/i;

function shapeOf(datasource: string, columns: Column[], metadata: Metadata | undefined): Shape {
  const metrics = new Map(Object.entries(metadata?.aggregators ?? {}));
  const isRolledUp = metadata?.rollup ?? metrics.size > 0;
  const ofTypes = (types: string[]): Column[] => columns.filter(({ type }) => types.includes(type));
  const sumOf = ({ name }: Column): Measure => ({
    value: `sum:${name}`,
    title: `Sum of ${name}`,
    sql: `SUM(${quoteName(name)})`,
  });
  const rows = { value: ROWS, title: isRolledUp ? "Stored rows" : "Rows", sql: "COUNT(*)" };
  const count = columns.find(
    ({ name }) => isRolledUp && COUNT_NAME.test(name) && metrics.get(name)?.type === "longSum",
  );
  const sums = ofTypes(NUMBER_TYPES)
    .filter((column) => column !== count)
    .map(sumOf);
  return {
    datasource,
    columns,
    dimensions: [...ofTypes(["VARCHAR", "ARRAY"]), ...ofTypes(NUMBER_TYPES)].filter(
      ({ name }) => !metrics.has(name),
    ),
    measures: count
      ? [{ ...sumOf(count), title: `Events (sum of ${count.name})` }, rows, ...sums]
      : [rows, ...sums],
    hasRows: Boolean(metadata?.numRows),
    isRolledUp,
    granularity: typeof metadata?.queryGranularity === "string" ? metadata.queryGranularity : "",
  };
}

async function readShape(datasource: string, signal: AbortSignal): Promise<Shape | null> {
  const columns = await sqlObjects<Column>(
    `SELECT COLUMN_NAME AS name, DATA_TYPE AS type FROM INFORMATION_SCHEMA.COLUMNS
     WHERE TABLE_SCHEMA = 'druid' AND TABLE_NAME = ${quoteText(datasource)} ORDER BY ORDINAL_POSITION`,
    signal,
  );
  if (columns.length === 0) {
    return null;
  }
  const body = {
    queryType: "segmentMetadata",
    dataSource: datasource,
    merge: true,
    toInclude: { type: "none" },
    analysisTypes: ["aggregators", "rollup", "queryGranularity"],
    aggregatorMergeStrategy: "latest",
  };
  const [metadata] = await call<Metadata[]>("/druid/v2", { body, signal });
  return shapeOf(datasource, columns, metadata);
}

/** Null while there is no such datasource. */
export function useShape(datasource: string): UseQueryResult<Shape | null> {
  return useQuery({
    queryKey: ["explore", "shape", datasource],
    queryFn: ({ signal }) => readShape(datasource, signal),
    // A new stream shows its columns and its rollup with its first rows.
    refetchInterval: ({ state }) => (state.data?.hasRows ? 15_000 : REFRESH_MS),
  });
}
