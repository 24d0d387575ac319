import type { JSX } from "react";
import { Link } from "wouter";

import { useSql } from "../../api/hooks";
import { path } from "../../api/http";
import { formatCount, plural } from "../../ui/format";
import { Badge, Card } from "../../ui/Page";
import { Empty, Loaded } from "../../ui/states";
import { Table, type TableColumn } from "../../ui/Table";
import { usePace } from "../datasources/totals";

interface Replication {
  datasource: string;
  segments: number;
  replicas: number;
  wanted: number;
  short: number;
  missing: number;
}

/** The default rule asks for two, which is no fault of a cluster with one historical. */
const REPLICATION = `
  SELECT datasource, COUNT(*) AS segments, SUM(num_replicas) AS replicas, SUM(replication_factor) AS wanted,
    COUNT(*) FILTER (WHERE num_replicas < LEAST(replication_factor, historicals)) AS short,
    COUNT(*) FILTER (WHERE num_replicas = 0) AS missing
  FROM sys.segments, (SELECT COUNT(*) AS historicals FROM sys.servers WHERE server_type = 'historical')
  WHERE is_published = 1 GROUP BY 1 ORDER BY missing DESC, short DESC, 1`;

function Verdict({ missing, short }: Replication): JSX.Element {
  if (missing > 0) {
    return <Badge tone="bad">{plural(missing, "segment")} on no node</Badge>;
  }
  return short > 0 ? (
    <Badge tone="warning">{plural(short, "segment")} short of replicas</Badge>
  ) : (
    <Badge tone="good">complete</Badge>
  );
}

const COLUMNS: TableColumn<Replication>[] = [
  {
    title: "Datasource",
    cell: ({ datasource }) => <Link href={path`/datasources/${datasource}`}>{datasource}</Link>,
    sortBy: ({ datasource }) => datasource,
  },
  { title: "State", cell: (row) => <Verdict {...row} /> },
  {
    title: "Segments",
    cell: ({ segments }) => formatCount(segments),
    sortBy: ({ segments }) => segments,
    isNumeric: true,
  },
  { title: "Replicas loaded", cell: ({ replicas }) => formatCount(replicas), isNumeric: true },
  { title: "Replicas that the rules ask for", cell: ({ wanted }) => formatCount(wanted), isNumeric: true },
];

export function ReplicasCard(): JSX.Element {
  const empty = (
    <Empty title="No segment has been published.">
      <Link href="/load">Load data</Link>, and its replicas are counted here.
    </Empty>
  );
  return (
    <Card title="Replicas">
      <Loaded query={useSql<Replication>(REPLICATION, { refetchInterval: usePace() })} what="the replicas">
        {(rows) => (
          <>
            <Table
              label="Replicas"
              columns={COLUMNS}
              rows={rows}
              keyOf={({ datasource }) => datasource}
              empty={empty}
            />
            {rows.some(({ replicas, wanted }) => replicas < wanted) && (
              <p className="muted">
                A historical holds one replica of a segment at most. Add historicals, or ask for fewer in the
                retention rules.
              </p>
            )}
          </>
        )}
      </Loaded>
    </Card>
  );
}
