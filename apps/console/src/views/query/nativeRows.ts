// The answer to a native query of any type, as rows.
import { isObject, type Json, type JsonObject } from "../../api/json";
import type { Rows } from "../../api/sql";

export type Cells = [name: string, value: Json | undefined][];

const TIME_NAMES = ["timestamp", "__time"];

function listOf(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : value === undefined || value === null ? [] : [value];
}

function cellsOf(value: Json | undefined): Cells {
  return isObject(value) ? Object.entries(value) : [];
}

/** Of a dimension, an aggregator or a post-aggregator, or of one that wraps another. */
function outputNameOf(spec: Json | undefined): string {
  if (isObject(spec)) {
    return outputNameOf(spec.delegate ?? spec.outputName ?? spec.dimension ?? spec.name ?? spec.aggregator);
  }
  return typeof spec === "string" ? spec : "";
}

function named(names: string[], values: Json[]): Cells {
  return names.map((name, at) => [name, values[at]]);
}

/** Scans and lists give milliseconds where all other answers have ISO 8601. */
function isoTimeOf(value: Json | undefined): Json | undefined {
  const time = typeof value === "number" ? new Date(value) : undefined;
  return time && !Number.isNaN(time.getTime()) ? time.toISOString() : value;
}

/** An output may have the name of the bucket's time. */
function withTime(time: Json | undefined, cells: Cells): Cells {
  return [[cells.some(([name]) => name === "timestamp") ? "__time" : "timestamp", isoTimeOf(time)], ...cells];
}

function segmentRows({ columns, aggregators, size, ...segment }: JsonObject): Cells[] {
  const facts = cellsOf({ ...segment, segmentSize: size });
  const rows = cellsOf(columns).map(([name, column]): Cells => [
    ["column", name],
    ...cellsOf(column),
    ["aggregator", isObject(aggregators) ? aggregators[name] : null],
    ...facts,
  ]);
  return rows.length > 0 ? rows : [facts];
}

/** Of one item of the answer's list. */
export function nativeRowsOf(item: Json, query: JsonObject): Cells[] {
  if (!isObject(item)) {
    // With resultAsArray a row has no names, and no time at the granularity `all`.
    const names = [query.dimensions, query.aggregations, query.postAggregations]
      .flatMap(listOf)
      .map(outputNameOf);
    const values = listOf(item);
    return [
      values.length > names.length
        ? withTime(values[0], named(names, values.slice(1)))
        : named(names, values),
    ];
  }
  if (item.events !== undefined) {
    const names = listOf(item.columns).map(outputNameOf);
    return listOf(item.events)
      .map((event) => (Array.isArray(event) ? named(names, event) : cellsOf(event)))
      .map((cells) => cells.map(([name, value]) => [name, name === "__time" ? isoTimeOf(value) : value]));
  }
  if (item.timestamp === undefined) {
    return segmentRows(item);
  }
  return listOf(item.event ?? item.result).map((entry) => withTime(item.timestamp, cellsOf(entry)));
}

/** Segments may differ in their columns, so the table has those of any row. */
export function tableOf(records: Cells[]): Rows {
  const names = [...new Set(records.flatMap((cells) => cells.map(([name]) => name)))];
  const rows = records.map((cells) => {
    const values = new Map(cells);
    return names.map((name) => values.get(name) ?? null);
  });
  return {
    columns: names.map((name) => ({ name, type: TIME_NAMES.includes(name) ? "TIMESTAMP" : "OTHER" })),
    rows,
  };
}
