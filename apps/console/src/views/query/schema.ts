// The tables, columns and functions that the caller may use, and how their names are written in SQL.
import { useQuery, type UseQueryResult } from "@tanstack/react-query";

import { type Column, quoteName, sqlRows } from "../../api/sql";

export interface SchemaTable {
  schema: string;
  name: string;
  columns: Column[];
}

export interface Schema {
  /** The datasources first. */
  tables: SchemaTable[];
  functions: string[];
}

export const DATASOURCES = "druid";

export const KEYWORDS = `ALL AND ARRAY AS ASC BETWEEN BY CASE CAST CLUSTERED CROSS CUBE CURRENT CURRENT_DATE
  CURRENT_TIMESTAMP DATE DAY DESC DISTINCT ELSE END ESCAPE EXCEPT EXISTS EXPLAIN EXTEND FALSE FETCH FILTER FIRST
  FOLLOWING FOR FROM FULL GROUP GROUPING HAVING HOUR IN INNER INSERT INTERSECT INTERVAL INTO IS JOIN LAST LEFT LIKE
  LIMIT MINUTE MONTH NATURAL NOT NULL NULLS OFFSET ON OR ORDER OUTER OVER OVERWRITE PARTITION PARTITIONED PLAN
  PRECEDING RANGE REPLACE RIGHT ROLLUP ROW ROWS SECOND SELECT SET SETS TABLE THEN TIMESTAMP TO TRUE UNBOUNDED UNION
  UNNEST USING VALUES WEEK WHEN WHERE WINDOW WITH YEAR`.split(/\s+/);

// Not worth offering, but not always read as names either.
const OTHER_WORDS =
  `ANY ASOF COLLATE CURRENT_TIME EXCLUDE ILIKE LATERAL LOCALTIME LOCALTIMESTAMP PI PIVOT QUALIFY
  SOME TIME UNKNOWN USER`.split(/\s+/);
const NEEDS_QUOTES = new Set([...KEYWORDS, ...OTHER_WORDS]);

export function writtenName(name: string): string {
  return /^[a-z_]\w*$/i.test(name) && !NEEDS_QUOTES.has(name.toUpperCase()) ? name : quoteName(name);
}

export function writtenTable({ schema, name }: SchemaTable): string {
  return schema === DATASOURCES ? writtenName(name) : `${schema}.${writtenName(name)}`;
}

const COLUMNS = `SELECT TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME, DATA_TYPE FROM INFORMATION_SCHEMA.COLUMNS
  ORDER BY TABLE_SCHEMA <> '${DATASOURCES}', TABLE_SCHEMA DESC, TABLE_NAME, ORDINAL_POSITION`;

async function readSchema(signal: AbortSignal): Promise<Schema> {
  const [columns, functions] = await Promise.all([
    sqlRows(COLUMNS, signal),
    sqlRows("SELECT DISTINCT ROUTINE_NAME FROM INFORMATION_SCHEMA.ROUTINES", signal),
  ]);
  const tables: SchemaTable[] = [];
  for (const [schema, table, name, type] of columns.rows as [string, string, string, string][]) {
    if (tables.at(-1)?.schema !== schema || tables.at(-1)?.name !== table) {
      tables.push({ schema, name: table, columns: [] });
    }
    tables.at(-1)?.columns.push({ name, type });
  }
  return { tables, functions: functions.rows.flat() as string[] };
}

export function useSchema(): UseQueryResult<Schema> {
  return useQuery({
    queryKey: ["query", "schema"],
    queryFn: ({ signal }) => readSchema(signal),
    refetchInterval: 15_000,
  });
}
