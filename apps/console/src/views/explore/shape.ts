// What a datasource offers to split by and to measure.
import { useQuery, type UseQueryResult } from "@tanstack/react-query";

import { REFRESH_MS } from "../../api/hooks";
import { type Metadata, readMetadata } from "../../api/metadata";
import { type Column, columnsQuery, NUMBER_TYPES, quoteName, sqlObjects } from "../../api/sql";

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
  const columns = await sqlObjects<Column>(columnsQuery(datasource), signal);
  if (columns.length === 0) {
    return null;
  }
  return shapeOf(datasource, columns, await readMetadata(datasource, signal));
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
