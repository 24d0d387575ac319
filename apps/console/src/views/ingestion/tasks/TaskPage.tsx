import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { JSX, ReactNode } from "react";

import { REFRESH_MS, useJson } from "../../../api/hooks";
import { call, callIfPresent, isMissing, path } from "../../../api/http";
import type { Json } from "../../../api/json";
import { NoSuchPage } from "../../../shell/NoSuchPage";
import { formatCount, formatTime } from "../../../ui/format";
import { Card, Figures, Page } from "../../../ui/Page";
import { Loaded } from "../../../ui/states";
import { PartTabs } from "../../../ui/Tabs";
import { Missing } from "../Missing";
import { type BadRow, BadRowsCard, OnwardLinks, type RowCounts, rowFigures } from "../rows";
import { SpecCard } from "../SpecCard";
import { LogCard } from "./LogCard";
import { formatTook, ProgressBar, stateOf, StopButton, type Task, TaskBadge, taskRoute } from "./task";

interface Reports {
  killUnusedSegments?: { payload: { numSegmentsKilled: number } };
  ingestionStatsAndErrors?: {
    payload: {
      rowStats: { buildSegments: RowCounts };
      unparseableEvents: { buildSegments: BadRow[] };
      segmentsRead: number;
      segmentsPublished: number;
    };
  };
}

const WAITS: Partial<Record<string, string>> = {
  waiting: "It waits for an earlier overwrite or compaction of the same time.",
  pending: "It waits for a free slot on a worker.",
};

function figuresOf(task: Task, reports: Reports): [string, ReactNode][] {
  const killed = reports.killUnusedSegments?.payload.numSegmentsKilled;
  const report = reports.ingestionStatsAndErrors?.payload;
  if (!report) {
    return [["Segments deleted", formatCount(killed ?? 0)]];
  }
  const published: [string, ReactNode] = ["Segments published", formatCount(report.segmentsPublished)];
  return task.type === "compact"
    ? [["Segments read", formatCount(report.segmentsRead)], published]
    : [...rowFigures(report.rowStats.buildSegments), published];
}

function StatusTab({ task }: { task: Task }): JSX.Element {
  const state = stateOf(task);
  const reports = useQuery({
    queryKey: ["reports", task.id, state],
    // A task has none until it begins.
    queryFn: ({ signal }) => callIfPresent<Reports>(`${taskRoute(task.id)}/reports`, signal),
    refetchInterval: state === "running" && REFRESH_MS / 2,
    placeholderData: keepPreviousData,
  });
  return (
    <>
      {task.errorMsg !== null && (
        <p className="problem" role="alert">
          {task.errorMsg}
        </p>
      )}
      <Card title="Progress" actions={state === "running" && <ProgressBar task={task} />}>
        <Figures
          figures={[
            ["Datasource", task.dataSource],
            ["Type", task.type],
            ["Created (UTC)", formatTime(task.createdTime)],
            ["Took", formatTook(task)],
          ]}
        />
        {WAITS[state] ? (
          <p className="muted">{WAITS[state]}</p>
        ) : (
          <Loaded query={reports} what="the report">
            {(data) => data && <Figures figures={figuresOf(task, data)} />}
          </Loaded>
        )}
        {state === "failed" && task.type !== "kill" && (
          <small>A task that fails publishes none of its rows.</small>
        )}
      </Card>
      <BadRowsCard
        rows={reports.data?.ingestionStatsAndErrors?.payload.unparseableEvents.buildSegments ?? []}
      />
      <LogCard task={task} />
    </>
  );
}

function SpecTab({ task }: { task: Task }): JSX.Element {
  return (
    <Loaded
      query={useJson<{ payload: Json }>(taskRoute(task.id), { refetchInterval: false })}
      what="the spec"
    >
      {({ payload }) => <SpecCard spec={payload} />}
    </Loaded>
  );
}

const TABS = [
  ["", "Status", StatusTab],
  ["spec", "Spec", SpecTab],
] as const;

export function TaskPage({ id, tab }: { id: string; tab: string }): JSX.Element {
  const route = `${taskRoute(id)}/status`;
  const status = useQuery({
    queryKey: ["task", id],
    queryFn: async ({ signal }) => (await call<{ status: Task }>(route, { signal })).status,
    refetchInterval: ({ state }) => (state.data?.status ?? "RUNNING") === "RUNNING" && 1000,
  });
  const Tab = TABS.find(([each]) => each === tab)?.[2];
  if (!Tab) {
    return <NoSuchPage />;
  }
  if (isMissing(status.error)) {
    return <Missing id={id} kind="task" />;
  }
  const actions = status.data && (
    <>
      <TaskBadge task={status.data} />
      {status.data.status === "SUCCESS" && <OnwardLinks name={status.data.dataSource} />}
      <StopButton task={status.data} />
    </>
  );
  return (
    <Page title={id} actions={actions}>
      <PartTabs label="Parts of the task" href={path`/ingestion/tasks/${id}`} parts={TABS} current={tab} />
      <Loaded query={status} what="the task">
        {(task) => <Tab task={task} />}
      </Loaded>
    </Page>
  );
}
