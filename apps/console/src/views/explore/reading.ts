// The queries behind the chart and the top values. Each keeps its last answer on view until it has the next.
import { keepPreviousData, useQuery, type UseQueryResult } from "@tanstack/react-query";

import { call } from "../../api/http";
import { type Json, writeJson } from "../../api/json";
import { NATIVE_ROUTE } from "../../api/routes";
import { type Column, NUMBER_TYPES, quoteName, quoteText, sqlRows } from "../../api/sql";
import type { Choice, Filter } from "./choice";
import type { Shape } from "./shape";
import { bucketOf, type Span, spanOf, type Step, stepFor, writeSpan } from "./time";

export interface Overview {
  span: Span;
  step: Step;
  /** The start of each bucket, and its measure. */
  times: number[];
  values: (number | null)[];
  title: string;
  total: Json;
  rows: number;
  newest: number;
  sql: string;
}

export const TOP_VALUES = 8;
const CHART_REFRESH_MS = 2000;
const KEPT = { placeholderData: keepPreviousData, gcTime: 0 };

/** An array counts for each of its elements, like a text with several values. */
function valuesOf({ name, type }: Column): string {
  return type === "ARRAY" ? `ARRAY_TO_MV(${quoteName(name)})` : quoteName(name);
}

function conditionOf([name, value]: Filter, { columns }: Shape): string {
  const column = columns.find((each) => each.name === name) ?? { name, type: "VARCHAR" };
  if (value === null) {
    return `${valuesOf(column)} IS NULL`;
  }
  const text = quoteText(value);
  if (value === "NaN" && NUMBER_TYPES.includes(column.type)) {
    // As a number it does not equal itself.
    return `CAST(${valuesOf(column)} AS VARCHAR) = ${text}`;
  }
  return `${valuesOf(column)} = ${NUMBER_TYPES.includes(column.type) ? `CAST(${text} AS ${column.type})` : text}`;
}

function sourceOf(shape: Shape, { filters }: Choice, span: Span): string {
  const conditions = [
    `TIME_IN_INTERVAL(__time, '${writeSpan(span)}')`,
    ...filters.map((filter) => conditionOf(filter, shape)),
  ];
  return `FROM ${quoteName(shape.datasource)}\nWHERE ${conditions.join("\n  AND ")}`;
}

async function readExtent(dataSource: string, signal: AbortSignal): Promise<Span | undefined> {
  const body = { queryType: "timeBoundary", dataSource };
  const [bounds] = await call<{ result: { minTime: string; maxTime: string } }[]>(NATIVE_ROUTE, {
    body,
    signal,
  });
  return bounds && { start: Date.parse(bounds.result.minTime), end: Date.parse(bounds.result.maxTime) + 1 };
}

async function readOverview(shape: Shape, choice: Choice, signal: AbortSignal): Promise<Overview | null> {
  const extent = await readExtent(shape.datasource, signal);
  if (!extent) {
    return null;
  }
  const wanted = choice.zoom ?? spanOf(choice.range, extent, Date.now());
  const step = stepFor(wanted, shape.granularity);
  // Whole buckets, or the first bar of a moving range would shrink at each refresh.
  const span = choice.zoom ?? { start: bucketOf(wanted.start, step), end: bucketOf(wanted.end - 1, step, 1) };
  const bucket = `TIME_FLOOR(__time, '${step.period}')`;
  const source = sourceOf(shape, choice, span);
  const { sql, title } = choice.measure;
  const { rows } = await sqlRows(
    `SELECT ${bucket}, ${sql}, COUNT(*) ${source} GROUP BY ROLLUP(${bucket})`,
    signal,
  );
  const [, total = null, count = 0] = rows.find(([time]) => time === null) ?? [];
  const measured = new Map(rows.map(([time, value]) => [Date.parse(time as string), Number(value)]));
  const times: number[] = [];
  for (let time = bucketOf(span.start, step); time < span.end; time = bucketOf(time, step, 1)) {
    times.push(time);
  }
  return {
    span,
    step,
    times,
    values: times
      .map((time) => measured.get(time) ?? 0)
      .map((value) => (Number.isFinite(value) ? value : null)),
    title,
    total,
    rows: Number(count),
    newest: extent.end - 1,
    sql: `SELECT ${bucket} AS "time", ${sql} AS ${quoteName(title)}\n${source}\nGROUP BY 1`,
  };
}

/** Null while the datasource has no rows. */
export function useOverview(shape: Shape, choice: Choice): UseQueryResult<Overview | null> {
  return useQuery({
    queryKey: ["explore", "overview", shape.datasource, choice],
    queryFn: ({ signal }) => readOverview(shape, choice, signal),
    refetchInterval: CHART_REFRESH_MS,
    ...KEPT,
  });
}

export interface Top {
  /** A value and its measure. One more than are shown, if there are more. */
  rows: Json[][];
  /** Of the overview that it goes with. */
  version: string;
}

/** Is read again soon only if the chart's rows have changed. It waits while `isCurrent` is false. */
export function useTop(
  shape: Shape,
  choice: Choice,
  column: Column,
  overview: Overview,
  isCurrent: boolean,
): UseQueryResult<Top> {
  const version = writeJson([overview.span, overview.rows]);
  const query = `SELECT ${valuesOf(column)}, ${choice.measure.sql} ${sourceOf(shape, choice, overview.span)}
    GROUP BY 1 ORDER BY 2 DESC LIMIT ${TOP_VALUES + 1}`;
  return useQuery({
    queryKey: ["explore", "top", shape.datasource, choice, column],
    queryFn: async ({ signal }): Promise<Top> => ({ rows: (await sqlRows(query, signal)).rows, version }),
    refetchInterval: ({ state }) => (state.data?.version === version ? 30_000 : CHART_REFRESH_MS / 2),
    enabled: isCurrent,
    ...KEPT,
  });
}
