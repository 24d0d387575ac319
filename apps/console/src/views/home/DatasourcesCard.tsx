import type { JSX } from "react";
import { Link } from "wouter";

import { path } from "../../api/http";
import { useSession } from "../../api/session";
import { formatBytes, formatCount } from "../../ui/format";
import { Card } from "../../ui/Page";
import { Empty, Loaded } from "../../ui/states";
import { Table, type TableColumn } from "../../ui/Table";
import { type Totals, useTotals } from "../datasources/totals";

const COLUMNS: TableColumn<Totals>[] = [
  {
    title: "Name",
    cell: ({ name }) => <Link href={path`/datasources/${name}`}>{name}</Link>,
    sortBy: ({ name }) => name,
  },
  { title: "Rows", cell: ({ rows }) => formatCount(rows), sortBy: ({ rows }) => rows, isNumeric: true },
  { title: "Stored", cell: ({ bytes }) => formatBytes(bytes), sortBy: ({ bytes }) => bytes, isNumeric: true },
  {
    title: "Chart",
    cell: ({ name }) => (
      <Link href={path`/explore/${name}`} aria-label={`Explore ${name}`}>
        Explore
      </Link>
    ),
  },
];

export function DatasourcesCard(): JSX.Element {
  const totals = useTotals();
  const empty = useSession().may("write") ? (
    <Empty title="There is no data yet.">
      <Link href="/load">Load your first file</Link>: CSV, TSV or JSON. A clean one needs no settings.
    </Empty>
  ) : (
    <Empty title="Your token can read no datasource.">Ask an admin for the right to read one.</Empty>
  );
  return (
    <Card title="Datasources">
      <Loaded query={totals} what="the datasources">
        {(rows) => (
          <Table
            label="Datasources"
            columns={COLUMNS}
            rows={rows}
            keyOf={({ name }) => name}
            empty={empty}
            pageSize={12}
          />
        )}
      </Loaded>
    </Card>
  );
}
