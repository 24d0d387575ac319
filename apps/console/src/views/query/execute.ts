// Sends a statement to the route for its kind, and stops it on the node when it is given up.
import { parse } from "lossless-json";

import { call, path, send } from "../../api/http";
import { isObject, type Json, type JsonObject, parseJson } from "../../api/json";
import { NATIVE_ROUTE, SQL_ROUTE } from "../../api/routes";
import { type Rows, rowsOf, rowsRequest } from "../../api/sql";
import { readItems } from "./items";
import { type Cells, nativeRowsOf, tableOf } from "./nativeRows";
import { isLoad, type Statement } from "./statement";

export interface Answer extends Rows {
  /** Whether the query has more rows than these. */
  isCut: boolean;
}

export type Outcome = { answer: Answer } | { plan: Json } | { taskId: string };

const SCAN_BATCH_ROWS = 1000;

/** randomUUID() is missing from a page served over plain HTTP. */
function newQueryId(): string {
  return `console-${crypto.getRandomValues(new BigUint64Array(1)).join("")}`;
}

/** Closing the connection stops a query too, but a proxy may keep its own open. */
function cancelOnAbort(signal: AbortSignal, id: string): void {
  signal.addEventListener(
    "abort",
    () => void send(path`/druid/v2/${id}`, { method: "DELETE" }).catch(() => null),
  );
}

async function runSql(query: string, limit: number, signal: AbortSignal): Promise<Answer> {
  // One row more tells whether there are more.
  const context = { sqlQueryId: newQueryId(), sqlOuterLimit: limit + 1 };
  cancelOnAbort(signal, context.sqlQueryId);
  const body = rowsRequest(query, context);
  const lines: Json[] = [];
  // A SET can lift the limit.
  const isWhole = await readItems(
    await send(SQL_ROUTE, { body, signal }),
    (line) => lines.push(line) <= limit + 3,
  );
  const { columns, rows } = rowsOf(lines);
  return { columns, rows: rows.slice(0, limit), isCut: !isWhole || rows.length > limit };
}

async function runNative(text: string, limit: number, signal: AbortSignal): Promise<Answer> {
  // Unlike parseJson this keeps each number as it is written, since 1.0 is a double and 1 a long.
  const query = parse(text) as JsonObject;
  query.context ??= {};
  if (isObject(query.context) && query.context.queryId === undefined) {
    // An id of the user's own is not cancelled, as other queries may share it.
    query.context.queryId = newQueryId();
    cancelOnAbort(signal, query.context.queryId);
  }
  if (query.queryType === "scan") {
    query.batchSize ??= SCAN_BATCH_ROWS;
  }
  const records: Cells[] = [];
  const isWhole = await readItems(await send(NATIVE_ROUTE, { body: query, signal }), (item) =>
    nativeRowsOf(item, query).every((cells) => records.push(cells) <= limit),
  );
  return { ...tableOf(records.slice(0, limit)), isCut: !isWhole };
}

/** The plan's columns hold JSON as text. */
function planOf(cells: Cells): Json {
  return Object.fromEntries(
    cells.map(([name, value]) => [name.toLowerCase(), typeof value === "string" ? parseJson(value) : value]),
  );
}

/** After an answer that is cut, the caller aborts the signal to stop the rest. */
export async function execute(statement: Statement, limit: number, signal: AbortSignal): Promise<Outcome> {
  const { text, kind } = statement;
  if (isLoad(statement)) {
    const { taskId } = await call<{ taskId: string }>(`${SQL_ROUTE}/task`, { body: { query: text } });
    return { taskId };
  }
  if (statement.isExplained) {
    const route = kind === "query" ? SQL_ROUTE : `${SQL_ROUTE}/task`;
    const [row] = await call<JsonObject[]>(route, { body: { query: text }, signal });
    return { plan: planOf(Object.entries(row ?? {})) };
  }
  return { answer: await (kind === "native" ? runNative : runSql)(text, limit, signal) };
}
