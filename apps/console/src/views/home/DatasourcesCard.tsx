import type { JSX } from "react";
import { Link } from "wouter";

import { path } from "../../api/http";
import { formatBytes, formatCount } from "../../ui/format";
import { Card } from "../../ui/Page";
import { Loaded } from "../../ui/states";
import { Table, type TableColumn } from "../../ui/Table";
import { NoDatasources } from "../datasources/NoDatasources";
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
  return (
    <Card title="Datasources">
      <Loaded query={totals} what="the datasources">
        {(rows) => (
          <Table
            label="Datasources"
            columns={COLUMNS}
            rows={rows}
            keyOf={({ name }) => name}
            empty={<NoDatasources />}
            pageSize={12}
          />
        )}
      </Loaded>
    </Card>
  );
}
