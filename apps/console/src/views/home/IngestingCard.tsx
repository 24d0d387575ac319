import type { JSX } from "react";
import { Link } from "wouter";

import { useSql } from "../../api/hooks";
import { path } from "../../api/http";
import { Badge, Card, type Tone } from "../../ui/Page";
import { Empty, Loaded } from "../../ui/states";
import { Table, type TableColumn } from "../../ui/Table";

interface Work {
  section: "supervisors" | "tasks";
  id: string;
  datasource: string;
  type: string;
  state: string;
  healthy: number;
}

const WORK = `
  SELECT 'supervisors' AS section, supervisor_id AS id, datasource, type, state, healthy FROM sys.supervisors
  UNION ALL
  SELECT 'tasks', task_id, datasource, type, runner_status, 1 FROM sys.tasks WHERE status = 'RUNNING'`;

function toneOf({ healthy, state, section }: Work): Tone {
  if (healthy === 0) {
    return "bad";
  }
  return state === "SUSPENDED" ? "plain" : section === "supervisors" && state === "RUNNING" ? "good" : "busy";
}

const COLUMNS: TableColumn<Work>[] = [
  {
    title: "Datasource",
    cell: (work) => <Link href={path`/ingestion/${work.section}/${work.id}`}>{work.datasource}</Link>,
  },
  { title: "Kind", cell: ({ section, type }) => `${type} ${section === "tasks" ? "task" : "stream"}` },
  {
    title: "State",
    cell: (work) => <Badge tone={toneOf(work)}>{work.state.toLowerCase().replaceAll("_", " ")}</Badge>,
  },
];

export function IngestingCard(): JSX.Element {
  const work = useSql<Work>(WORK);
  const empty = (
    <Empty title="No stream or task is running.">
      Tasks that have ended are under <Link href="/ingestion/tasks">Ingestion</Link>.
    </Empty>
  );
  return (
    <Card title="Ingesting">
      <Loaded query={work} what="the streams and tasks">
        {(rows) => (
          <Table
            label="Ingesting"
            columns={COLUMNS}
            rows={rows}
            keyOf={({ section, id }) => section + id}
            empty={empty}
            pageSize={12}
          />
        )}
      </Loaded>
    </Card>
  );
}
