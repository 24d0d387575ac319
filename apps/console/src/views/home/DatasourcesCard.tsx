import type { JSX } from "react";
import { Link } from "wouter";

import { useSql } from "../../api/hooks";
import { path } from "../../api/http";
import { useSession } from "../../api/session";
import { formatBytes, formatCount } from "../../ui/format";
import { Card } from "../../ui/Page";
import { Empty, Loaded } from "../../ui/states";
import { Table, type TableColumn } from "../../ui/Table";

interface Totals {
  name: string;
  rows: number;
  bytes: number;
}

const TOTALS = `SELECT datasource AS name, SUM(num_rows) AS "rows", SUM(size) AS bytes FROM sys.segments GROUP BY 1 ORDER BY 1`;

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
  const totals = useSql<Totals>(TOTALS);
  const empty = useSession().may("write") ? (
    <Empty title="There is no data yet.">
      <Link href="/load">Load your first file</Link>: CSV, TSV or JSON. A clean one needs no settings.
    </Empty>
  ) : (
    <Empty title="Your token can read no datasource that has rows.">
      Ask an admin for the right to read one.
    </Empty>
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
