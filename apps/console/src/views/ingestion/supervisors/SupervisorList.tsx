import type { JSX } from "react";
import { Link } from "wouter";

import { useJson } from "../../../api/hooks";
import { path } from "../../../api/http";
import { INDEXER } from "../../../api/routes";
import { useSession } from "../../../api/session";
import { formatCount } from "../../../ui/format";
import { Card } from "../../../ui/Page";
import { Empty, Loaded } from "../../../ui/states";
import { Table, type TableColumn } from "../../../ui/Table";
import { StateBadge, SuspendButton } from "./controls";
import { type Course, formatLag, formatRate, type State, useCourse } from "./status";

interface Supervisor extends State {
  id: string;
  type: string;
  source: string;
}

function Figure({ id, read }: { id: string; read: (course: Course) => string }): string {
  const { data, error } = useCourse(id);
  return error ? "unknown" : data ? read(data) : "…";
}

function figure(title: string, read: (course: Course) => string): TableColumn<Supervisor> {
  return { title, cell: ({ id }) => <Figure id={id} read={read} />, isNumeric: true };
}

const COLUMNS: TableColumn<Supervisor>[] = [
  {
    title: "Supervisor",
    cell: ({ id }) => <Link href={path`/ingestion/supervisors/${id}`}>{id}</Link>,
    sortBy: ({ id }) => id,
  },
  { title: "Datasource", cell: ({ dataSource }) => dataSource, sortBy: ({ dataSource }) => dataSource },
  { title: "Source", cell: ({ type, source }) => (type === "push" ? "HTTP push" : `Kafka: ${source}`) },
  { title: "State", cell: (supervisor) => <StateBadge of={supervisor} />, sortBy: ({ state }) => state },
  figure("Lag", formatLag),
  figure("Rows a second", formatRate),
  figure("Unparseable", ({ status }) => formatCount(status.rowStats.unparseable)),
];

const ACTIONS: TableColumn<Supervisor> = {
  title: "Actions",
  cell: (supervisor) => <SuspendButton id={supervisor.id} state={supervisor} />,
};

export function SupervisorList(): JSX.Element {
  const supervisors = useJson<Supervisor[]>(`${INDEXER}/supervisor?system`);
  const mayWrite = useSession().may("write");
  const empty = (
    <Empty title="No stream is being read.">
      {mayWrite && (
        <>
          <Link href="/load">Load a Kafka topic</Link> to start a supervisor.{" "}
        </>
      )}
      Loads of files are among <Link href="/ingestion/tasks">the tasks</Link>.
    </Empty>
  );
  return (
    <Card title="Supervisors">
      <Loaded query={supervisors} what="the supervisors">
        {(rows) => (
          <Table
            label="Supervisors"
            columns={mayWrite ? [...COLUMNS, ACTIONS] : COLUMNS}
            rows={rows}
            keyOf={({ id }) => id}
            empty={empty}
            pageSize={20}
          />
        )}
      </Loaded>
    </Card>
  );
}
