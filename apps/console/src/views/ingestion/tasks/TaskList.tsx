import type { JSX } from "react";
import { Link } from "wouter";

import { useJson } from "../../../api/hooks";
import { path } from "../../../api/http";
import { INDEXER } from "../../../api/routes";
import { useSession } from "../../../api/session";
import { useParameters } from "../../../shell/location";
import { SelectField, TextField } from "../../../ui/fields";
import { formatCount, formatTime } from "../../../ui/format";
import { Card } from "../../../ui/Page";
import { Empty, Loaded } from "../../../ui/states";
import { Table, type TableColumn } from "../../../ui/Table";
import { formatTook, ProgressBar, stateOf, StopButton, type Task, TaskBadge, TONES } from "./task";

const MOST_ENDED = 1000;

const COLUMNS: TableColumn<Task>[] = [
  {
    title: "Task",
    cell: ({ id }) => (
      <Link className="breakable" href={path`/ingestion/tasks/${id}`}>
        {id}
      </Link>
    ),
  },
  { title: "Datasource", cell: ({ dataSource }) => dataSource, sortBy: ({ dataSource }) => dataSource },
  { title: "Type", cell: ({ type }) => type, sortBy: ({ type }) => type },
  { title: "State", cell: (task) => <TaskBadge task={task} />, sortBy: stateOf },
  {
    title: "Created (UTC)",
    cell: ({ createdTime }) => <span className="nowrap">{formatTime(createdTime)}</span>,
    sortBy: ({ createdTime }) => createdTime,
  },
  {
    title: "Took",
    cell: (task) => (stateOf(task) === "running" ? <ProgressBar task={task} /> : formatTook(task)),
    sortBy: ({ duration }) => duration,
    isNumeric: true,
  },
];

const ACTIONS: TableColumn<Task> = { title: "Actions", cell: (task) => <StopButton task={task} /> };

const FILTERS: [parameter: string, label: string, read: (task: Task) => string][] = [
  ["state", "State", stateOf],
  ["datasource", "Datasource", ({ dataSource }) => dataSource],
  ["type", "Type", ({ type }) => type],
];

function Filters({ tasks }: { tasks: Task[] }): JSX.Element {
  const [parameters, change] = useParameters();
  return (
    <div className="row fields">
      <TextField
        label="Search ids and errors"
        type="search"
        value={parameters.get("search") ?? ""}
        onChange={(search) => change({ search }, { replace: true })}
      />
      {FILTERS.map(([parameter, label, read]) => (
        <SelectField<string>
          key={parameter}
          label={label}
          options={[
            ["", "Any"],
            ...(parameter === "state" ? Object.keys(TONES) : [...new Set(tasks.map(read))].toSorted()),
          ]}
          value={parameters.get(parameter) ?? ""}
          onChange={(value) => change({ [parameter]: value })}
        />
      ))}
    </div>
  );
}

export function TaskList(): JSX.Element {
  const tasks = useJson<Task[]>(`${INDEXER}/tasks?max=${MOST_ENDED}`);
  const mayWrite = useSession().may("write");
  const [parameters] = useParameters();
  const search = parameters.get("search")?.toLowerCase() ?? "";
  const passes = (task: Task): boolean =>
    `${task.id}\n${task.errorMsg ?? ""}`.toLowerCase().includes(search) &&
    FILTERS.every(([parameter, , read]) => [null, read(task)].includes(parameters.get(parameter)));
  const note = (
    <small>Of those that have ended, the last 24 hours and at most {formatCount(MOST_ENDED)}</small>
  );
  return (
    <Card title="Tasks" actions={note}>
      <Loaded query={tasks} what="the tasks">
        {(all) =>
          all.length === 0 ? (
            <Empty title="There has been no task lately.">
              Loads, compactions and deletions appear here.{" "}
              {mayWrite && <Link href="/load">Load a file</Link>}
            </Empty>
          ) : (
            <>
              <Filters tasks={all} />
              <Table
                label="Tasks"
                columns={
                  mayWrite && all.some(({ status }) => status === "RUNNING") ? [...COLUMNS, ACTIONS] : COLUMNS
                }
                rows={all.filter(passes)}
                keyOf={({ id }) => id}
                pageSize={25}
                empty={
                  <Empty title="No task passes the filter.">
                    <Link href="/ingestion/tasks">Show all tasks</Link>
                  </Empty>
                }
              />
            </>
          )
        }
      </Loaded>
    </Card>
  );
}
