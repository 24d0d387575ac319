// What the list of tasks and a task's page both show.
import type { UseQueryResult } from "@tanstack/react-query";
import type { JSX } from "react";

import { REFRESH_MS, useJson } from "../../../api/hooks";
import { call, path } from "../../../api/http";
import { INDEXER } from "../../../api/routes";
import { useSession } from "../../../api/session";
import { ActionButton } from "../../../ui/Dialog";
import { formatDuration } from "../../../ui/format";
import { Badge, type Tone } from "../../../ui/Page";
import type { RowCounts } from "../rows";

export interface Task {
  id: string;
  type: string;
  dataSource: string;
  createdTime: string;
  status: "RUNNING" | "SUCCESS" | "FAILED";
  runnerStatusCode: "WAITING" | "PENDING" | "RUNNING" | "NONE";
  /** Negative until it has ended. */
  duration: number;
  errorMsg: string | null;
}

interface Progress {
  stage: string;
  attempts: number;
  bytesFound: number;
  bytesRead: number;
  rows: RowCounts;
}

export const TONES = {
  waiting: "plain",
  pending: "plain",
  running: "busy",
  succeeded: "good",
  failed: "bad",
} satisfies Record<string, Tone>;

export function stateOf({ status, runnerStatusCode }: Task): keyof typeof TONES {
  if (status !== "RUNNING") {
    return status === "SUCCESS" ? "succeeded" : "failed";
  }
  return runnerStatusCode === "WAITING" ? "waiting" : runnerStatusCode === "PENDING" ? "pending" : "running";
}

export function taskRoute(id: string): string {
  return INDEXER + path`/task/${id}`;
}

export function formatTook({ duration }: Task): string {
  return duration < 0 ? "–" : formatDuration(duration);
}

function useProgress({ id }: Task): UseQueryResult<Progress> {
  return useJson<Progress>(path`/henge/v1/tasks/${id}/progress`, { refetchInterval: REFRESH_MS / 2 });
}

export function TaskBadge({ task }: { task: Task }): JSX.Element {
  return <Badge tone={TONES[stateOf(task)]}>{stateOf(task)}</Badge>;
}

/** Only while it reads is it known how much is left. */
export function ProgressBar({ task }: { task: Task }): JSX.Element {
  const { stage = "", bytesFound = 0, bytesRead = 0 } = useProgress(task).data ?? {};
  const share = stage === "building" && bytesRead < bytesFound ? bytesRead / bytesFound : undefined;
  return (
    <span className="nowrap">
      <progress aria-label="Input read" value={share} />{" "}
      {share === undefined ? stage : `${Math.floor(share * 100)}% read`}
    </span>
  );
}

export function StopButton({ task }: { task: Task }): JSX.Element | null {
  return useSession().may("write", task.dataSource) && task.status === "RUNNING" ? (
    <ActionButton
      verb="Stop"
      subject={task.id}
      warning={
        task.type === "kill"
          ? "It fails. What it has deleted so far stays deleted."
          : "It fails and leaves the datasource as it was, unless it has already published."
      }
      isDestructive
      run={() => call(`${taskRoute(task.id)}/shutdown`, { method: "POST" })}
    />
  ) : null;
}
