// What tasks and streams alike report of their rows.
import { useQuery } from "@tanstack/react-query";
import type { JSX, ReactNode } from "react";
import { Link } from "wouter";

import { REFRESH_MS } from "../../api/hooks";
import { path } from "../../api/http";
import { useSession } from "../../api/session";
import { quoteName, sqlObjects } from "../../api/sql";
import { formatCount } from "../../ui/format";
import { Card } from "../../ui/Page";
import { Table, type TableColumn, Value } from "../../ui/Table";
import { DataLinks } from "../datasources/DataLinks";

export interface RowCounts {
  processed: number;
  processedWithError: number;
  unparseable: number;
  thrownAway: number;
}

export interface BadRow {
  input: string;
  place: string;
  errorType: "unparseable" | "processedWithError";
  details: string[];
}

export function rowFigures(counts: RowCounts): [string, ReactNode][] {
  return [
    ["Rows loaded", formatCount(counts.processed + counts.processedWithError)],
    ["Of them with a bad value", formatCount(counts.processedWithError)],
    ["Unparseable", formatCount(counts.unparseable)],
    ["Thrown away", formatCount(counts.thrownAway)],
  ];
}

const COLUMNS: TableColumn<BadRow>[] = [
  { title: "Reason", cell: ({ details }) => <Value value={details.join("\n")} /> },
  {
    title: "Row",
    cell: ({ input }) => (
      <code>
        <Value value={input} />
      </code>
    ),
  },
  { title: "Place", cell: ({ place }) => <span className="breakable">{place}</span> },
  {
    title: "Outcome",
    cell: ({ errorType }) => (
      <span className="nowrap">{errorType === "unparseable" ? "left out" : "loaded with null"}</span>
    ),
  },
];

export function BadRowsCard({ rows }: { rows: BadRow[] }): JSX.Element | null {
  return rows.length === 0 ? null : (
    <Card title="Bad rows" actions={<small>Up to the first 20</small>}>
      <div className="bad-rows">
        <Table label="Bad rows" columns={COLUMNS} rows={rows} empty={null} />
      </div>
    </Card>
  );
}

/** The ways on to a datasource, once it has rows. */
export function OnwardLinks({ name }: { name: string }): JSX.Element | null {
  const query = `SELECT __time FROM druid.${quoteName(name)} LIMIT 1`;
  const first = useQuery({
    queryKey: ["has rows", name],
    queryFn: async ({ signal }) => (await sqlObjects(query, signal)).length > 0,
    refetchInterval: ({ state }) => !state.data && REFRESH_MS,
    enabled: useSession().may("read", name),
  });
  return first.isSuccess && first.data ? (
    <>
      <DataLinks name={name} />
      <Link className="button" href={path`/datasources/${name}`}>
        Datasource
      </Link>
    </>
  ) : null;
}
