// What became of the last statement.
import type { JSX } from "react";
import { Link } from "wouter";

import { useJson } from "../../api/hooks";
import { path } from "../../api/http";
import { writeJson } from "../../api/json";
import { INDEXER } from "../../api/routes";
import { CodeEditor, JSON_LANGUAGE } from "../../ui/CodeEditor";
import { Badge, Card } from "../../ui/Page";
import { Empty, Loaded, Problem } from "../../ui/states";
import { AnswerCard } from "./AnswerCard";
import type { Run } from "./useRun";

const TASK_STATES = {
  RUNNING: <Badge tone="busy">running</Badge>,
  SUCCESS: <Badge tone="good">succeeded</Badge>,
  FAILED: <Badge tone="bad">failed</Badge>,
};

interface TaskStatus {
  status: { status: keyof typeof TASK_STATES; errorMsg: string | null };
}

function TaskCard({ id }: { id: string }): JSX.Element {
  const task = useJson<TaskStatus>(INDEXER + path`/task/${id}/status`);
  return (
    <Card title="Task" actions={task.data && TASK_STATES[task.data.status.status]}>
      <p>
        The statement is the task <Link href={path`/ingestion/tasks/${id}`}>{id}</Link>, which goes on if you
        leave.
      </p>
      <Loaded query={task} what="its status">
        {({ status }) => status.errorMsg && <Problem error={new Error(status.errorMsg)} />}
      </Loaded>
    </Card>
  );
}

export function RunCard({ run }: { run: Run }): JSX.Element {
  if (run.state === "failed") {
    return <Problem error={run.error} />;
  }
  if (run.state !== "done") {
    return (
      <Card title="Result">
        {run.state === "idle" && (
          <Empty title="Nothing has run yet.">
            Write a query, or take one from a table in the schema, and press Ctrl-Enter.
          </Empty>
        )}
        {run.state === "cancelled" && (
          <Empty title="The query was cancelled.">Change it, or run it again.</Empty>
        )}
        {run.state === "running" && (
          <p className="loading" role="status">
            Running…
          </p>
        )}
      </Card>
    );
  }
  const { outcome, millis } = run;
  if ("plan" in outcome) {
    return (
      <Card title="Plan">
        <CodeEditor label="Steps of the plan" value={writeJson(outcome.plan, 2)} extensions={JSON_LANGUAGE} />
      </Card>
    );
  }
  return "taskId" in outcome ? (
    <TaskCard id={outcome.taskId} />
  ) : (
    <AnswerCard answer={outcome.answer} millis={millis} />
  );
}
