import { call } from "./http";
import type { Json, JsonObject } from "./json";

export const SQL_ROUTE = "/druid/v2/sql";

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

/** As arrays, since two columns may have one name. */
export async function sqlRows(query: string, signal?: AbortSignal, context: JsonObject = {}): Promise<Rows> {
  const body = { query, context, resultFormat: "array", header: true, sqlTypesHeader: true };
  const [names, types, ...rows] = await call<[string[], string[], ...Json[][]]>(SQL_ROUTE, { body, signal });
  return { columns: names.map((name, at) => ({ name, type: types[at] ?? "OTHER" })), rows };
}

/** For a statement whose columns the caller has named. */
export function sqlObjects<Row>(query: string, signal?: AbortSignal): Promise<Row[]> {
  return call<Row[]>(SQL_ROUTE, { body: { query }, signal });
}
