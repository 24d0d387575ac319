// The nodes and the tiers, each with how full it is.
import type { UseQueryResult } from "@tanstack/react-query";
import type { JSX } from "react";
import { Link } from "wouter";

import { useJson } from "../../api/hooks";
import { path } from "../../api/http";
import { formatBytes, formatTime, plural } from "../../ui/format";
import { Badge, Card } from "../../ui/Page";
import { Empty, Loaded } from "../../ui/states";
import { Table, type TableColumn } from "../../ui/Table";
import { type ClusterNode, useNodes } from "./nodes";

interface Historical {
  host: string;
  tier: string;
  currSize: number;
  maxSize: number | bigint;
}

function useHistoricals(): UseQueryResult<Historical[]> {
  return useJson<Historical[]>("/druid/coordinator/v1/servers?simple");
}

function Fullness({ of }: { of: Historical[] }): JSX.Element | null {
  const used = of.reduce((sum, each) => sum + each.currSize, 0);
  const capacity = of.reduce((sum, each) => sum + Number(each.maxSize), 0);
  return of.length === 0 ? null : (
    <span className="nowrap">
      <meter aria-label="Capacity in use" value={used / capacity} high={0.9} optimum={0} />{" "}
      {formatBytes(used)} of {formatBytes(capacity)}
    </span>
  );
}

function Roles({ node }: { node: ClusterNode }): JSX.Element {
  const details: Partial<Record<string, string | null>> = {
    historical: node.tier,
    broker: node.brokerPool,
    worker: plural(node.taskSlots, "slot"),
  };
  return (
    <div className="row">
      {node.roles.map((role) => (
        <Badge key={role} tone={role.endsWith("(standby)") ? "plain" : "busy"}>
          {details[role] ? `${role}: ${details[role]}` : role}
        </Badge>
      ))}
    </div>
  );
}

export function NodesCard(): JSX.Element {
  const historicals = useHistoricals().data ?? [];
  const columns: TableColumn<ClusterNode>[] = [
    {
      title: "Node",
      cell: ({ name }) => <Link href={path`/cluster/actors?node=${name}`}>{name}</Link>,
      sortBy: ({ name }) => name,
    },
    { title: "Roles", cell: (node) => <Roles node={node} /> },
    {
      title: "Segments stored",
      cell: ({ name }) => <Fullness of={historicals.filter(({ host }) => host === name)} />,
    },
    { title: "Cores", cell: ({ processors }) => processors, isNumeric: true },
    { title: "Memory", cell: ({ memoryBytes }) => formatBytes(memoryBytes), isNumeric: true },
    {
      title: "Started (UTC)",
      cell: ({ started }) => <span className="nowrap">{formatTime(started)}</span>,
      sortBy: ({ started }) => started,
    },
  ];
  const empty = (
    <Empty title="This node has not joined its cluster yet.">Its log says whom it is looking for.</Empty>
  );
  return (
    <Card title="Nodes">
      <Loaded query={useNodes()} what="the nodes">
        {(nodes) => (
          <Table label="Nodes" columns={columns} rows={nodes} keyOf={({ id }) => id} empty={empty} />
        )}
      </Loaded>
    </Card>
  );
}

export function TiersCard(): JSX.Element {
  const historicals = useHistoricals();
  const within = (tier: string): Historical[] => historicals.data?.filter((each) => each.tier === tier) ?? [];
  const columns: TableColumn<string>[] = [
    { title: "Tier", cell: (tier) => tier },
    { title: "Historicals", cell: (tier) => within(tier).length },
    { title: "Segments stored", cell: (tier) => <Fullness of={within(tier)} /> },
  ];
  const empty = (
    <Empty title="No historical is in contact.">
      Start a node with <code>--roles historical</code>, so that segments can be queried.
    </Empty>
  );
  return (
    <Card title="Tiers">
      <Loaded query={historicals} what="the tiers">
        {(all) => (
          <Table
            label="Tiers"
            columns={columns}
            rows={[...new Set(all.map(({ tier }) => tier))].sort()}
            empty={empty}
          />
        )}
      </Loaded>
    </Card>
  );
}
