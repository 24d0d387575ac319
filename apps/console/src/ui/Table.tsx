import { type JSX, type ReactNode, useMemo, useState } from "react";

import type { Json } from "../api/json";
import { formatValue } from "./format";
import { Pager } from "./Pager";

type SortKey = string | number | bigint | null | undefined;

export interface TableColumn<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  /** Without it the column cannot be sorted by. */
  sortBy?: (row: Row) => SortKey;
  isNumeric?: boolean;
}

interface TableProps<Row> {
  label: string;
  columns: TableColumn<Row>[];
  rows: readonly Row[];
  /** Keeps the focus on a row while others come and go. */
  keyOf?: (row: Row) => string;
  /** Shown if there are no rows. */
  empty: ReactNode;
  pageSize?: number;
}

interface Order {
  column: number;
  isDescending: boolean;
}

function compare(one: SortKey, other: SortKey): number {
  if (one === null || one === undefined || other === null || other === undefined) {
    return Number(other === null || other === undefined) - Number(one === null || one === undefined);
  }
  return one < other ? -1 : Number(one > other);
}

/** A stored value. Null and the empty text look different from any text. */
export function Value({ value }: { value: Json | undefined }): JSX.Element {
  return value === null || value === undefined || value === "" ? (
    <i className="muted">{value === "" ? "empty" : "null"}</i>
  ) : (
    <span className="value">{formatValue(value)}</span>
  );
}

export function Table<Row>({
  label,
  columns,
  rows,
  keyOf,
  empty,
  pageSize = 50,
}: TableProps<Row>): ReactNode {
  const [order, setOrder] = useState<Order>();
  const [wantedPage, setPage] = useState(0);
  const sortBy = order && columns[order.column]?.sortBy;
  const sign = order?.isDescending ? -1 : 1;
  const sorted = useMemo(
    () => (sortBy ? rows.toSorted((one, other) => sign * compare(sortBy(one), sortBy(other))) : rows),
    [rows, sortBy, sign],
  );
  if (rows.length === 0) {
    return empty;
  }
  const page = Math.min(wantedPage, Math.ceil(rows.length / pageSize) - 1);
  const first = page * pageSize;
  const last = Math.min(first + pageSize, rows.length);
  const sortOf = (column: number): "ascending" | "descending" | undefined =>
    order?.column !== column ? undefined : order.isDescending ? "descending" : "ascending";
  return (
    <>
      <div className="scroller">
        <table aria-label={label}>
          <thead>
            <tr>
              {columns.map((column, at) => (
                <th key={at} className={column.isNumeric ? "numeric" : undefined} aria-sort={sortOf(at)}>
                  {column.sortBy ? (
                    <button
                      type="button"
                      onClick={() => setOrder({ column: at, isDescending: sortOf(at) === "ascending" })}
                    >
                      {column.title}
                    </button>
                  ) : (
                    column.title
                  )}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {sorted.slice(first, last).map((row, number) => (
              <tr key={keyOf?.(row) ?? number}>
                {columns.map((column, at) => (
                  <td key={at} className={column.isNumeric ? "numeric" : undefined}>
                    {column.cell(row)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <Pager
        label={label}
        first={first}
        pageSize={pageSize}
        total={rows.length}
        onMove={(to) => setPage(to / pageSize)}
      />
    </>
  );
}
