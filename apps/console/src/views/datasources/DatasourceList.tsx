import type { JSX } from "react";
import { Link } from "wouter";

import { path } from "../../api/http";
import { useSession } from "../../api/session";
import { useParameters } from "../../shell/location";
import { formatBytes, formatCount } from "../../ui/format";
import { Card, Page } from "../../ui/Page";
import { Empty, Loaded } from "../../ui/states";
import { Table, type TableColumn } from "../../ui/Table";
import { Availability } from "./Availability";
import { DataLinks } from "./DataLinks";
import { formatSpan } from "./intervals";
import { NoDatasources } from "./NoDatasources";
import { RollupRatio } from "./RollupRatio";
import { DefaultRulesCard } from "./rules/RulesTab";
import { type Totals, useTotals } from "./totals";

function figure(
  title: string,
  key: "rows" | "bytes" | "segments",
  format = formatCount,
): TableColumn<Totals> {
  return { title, cell: (totals) => format(totals[key]), sortBy: (totals) => totals[key], isNumeric: true };
}

const COLUMNS: TableColumn<Totals>[] = [
  {
    title: "Name",
    cell: ({ name }) => <Link href={path`/datasources/${name}`}>{name}</Link>,
    sortBy: ({ name }) => name,
  },
  { title: "State", cell: (totals) => <Availability totals={totals} /> },
  figure("Rows", "rows"),
  figure("Stored", "bytes", formatBytes),
  figure("Segments", "segments"),
  { title: "Rollup ratio", cell: (totals) => <RollupRatio totals={totals} />, isNumeric: true },
  {
    title: "Covers (UTC)",
    cell: ({ start, end }) => start !== null && end !== null && formatSpan(start, end),
    sortBy: ({ end }) => end,
  },
  {
    title: "Open in",
    cell: ({ name, rows }) => <div className="row">{rows > 0 && <DataLinks name={name} />}</div>,
  },
];

export function DatasourceList(): JSX.Element {
  const totals = useTotals();
  const { isAdmin } = useSession();
  const [parameters, change] = useParameters();
  const search = parameters.get("search") ?? "";
  const searchBox = (
    <input
      type="search"
      aria-label="Search by name"
      placeholder="Search by name"
      value={search}
      onChange={(event) => change({ search: event.target.value }, { replace: true })}
    />
  );
  return (
    <Page title="Datasources">
      <Card title="All datasources" actions={searchBox}>
        <Loaded query={totals} what="the datasources">
          {(all) => (
            <Table
              label="Datasources"
              columns={COLUMNS}
              rows={all.filter(({ name }) => name.toLowerCase().includes(search.toLowerCase()))}
              keyOf={({ name }) => name}
              pageSize={25}
              empty={
                all.length > 0 ? <Empty title="No name has that.">Search for less.</Empty> : <NoDatasources />
              }
            />
          )}
        </Loaded>
      </Card>
      {isAdmin && <DefaultRulesCard />}
    </Page>
  );
}
