import { call } from "./http";
import type { Json, JsonObject } from "./json";
import { SQL_ROUTE } from "./routes";

export const NUMBER_TYPES = ["BIGINT", "FLOAT", "DOUBLE"];

export interface Column {
  name: string;
  /** Of SQL, such as BIGINT or TIMESTAMP. */
  type: string;
}

export interface Rows {
  columns: Column[];
  rows: Json[][];
}

export function quoteName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function quoteText(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

/** Gives a datasource's columns in their order, each as a Column. */
export function columnsQuery(datasource: string): string {
  return `SELECT COLUMN_NAME AS name, DATA_TYPE AS type FROM INFORMATION_SCHEMA.COLUMNS
    WHERE TABLE_SCHEMA = 'druid' AND TABLE_NAME = ${quoteText(datasource)} ORDER BY ORDINAL_POSITION`;
}

/** Asks for arrays, since two columns may have one name. */
export function rowsRequest(query: string, context: JsonObject = {}): JsonObject {
  return { query, context, resultFormat: "array", header: true, sqlTypesHeader: true };
}

/** Of the answer to a rowsRequest. */
export function rowsOf(lines: Json[]): Rows {
  const [names, types, ...rows] = lines as [string[], string[], ...Json[][]];
  return { columns: names.map((name, at) => ({ name, type: types[at] ?? "OTHER" })), rows };
}

export async function sqlRows(query: string, signal?: AbortSignal): Promise<Rows> {
  return rowsOf(await call<Json[]>(SQL_ROUTE, { body: rowsRequest(query), signal }));
}

/** For a statement whose columns the caller has named. */
export function sqlObjects<Row>(query: string, signal?: AbortSignal): Promise<Row[]> {
  return call<Row[]>(SQL_ROUTE, { body: { query }, signal });
}
