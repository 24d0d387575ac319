// The events that a stream made no row of, and has kept.
import { keepPreviousData } from "@tanstack/react-query";
import { type JSX, useState } from "react";

import { useJson } from "../../../api/hooks";
import { call, path } from "../../../api/http";
import { useSession } from "../../../api/session";
import { useParameters } from "../../../shell/location";
import { ActionButton } from "../../../ui/Dialog";
import { formatBytes, formatCount, formatTime, plural } from "../../../ui/format";
import { Badge, Card, Figures } from "../../../ui/Page";
import { Pager } from "../../../ui/Pager";
import { Empty, Loaded } from "../../../ui/states";
import { Table, type TableColumn, Value } from "../../../ui/Table";
import type { Course } from "./status";

const PAGE_SIZE = 50;
const REASONS = ["late", "early", "unparseable"] as const;
type Reason = (typeof REASONS)[number];

interface Reject {
  reason: Reason;
  problem?: string;
  eventTime?: string;
  arrived: string;
  origin: { topic?: string; partition?: number; offset?: number | bigint };
  event?: string;
  eventBase64?: string;
}

interface Listing {
  counts: Record<Reason, number>;
  bytes: number;
  letGo: number;
  events: Reject[];
}

const COLUMNS: TableColumn<Reject>[] = [
  {
    title: "Reason",
    cell: ({ reason }) => <Badge tone={reason === "unparseable" ? "bad" : "warning"}>{reason}</Badge>,
  },
  {
    title: "Why",
    cell: ({ problem, eventTime = "" }) => (
      <Value value={problem ?? `Its time, ${formatTime(eventTime)}, was outside the window`} />
    ),
  },
  {
    title: "Event",
    cell: ({ event, eventBase64 }) => (
      <>
        {eventBase64 !== undefined && <small>Base64: </small>}
        <code>
          <Value value={event ?? eventBase64} />
        </code>
      </>
    ),
  },
  {
    title: "From",
    cell: ({ origin: { topic, partition, offset } }) =>
      topic ? `${topic}, partition ${String(partition)}, offset ${String(offset)}` : "push",
  },
  { title: "Arrived (UTC)", cell: ({ arrived }) => <span className="nowrap">{formatTime(arrived)}</span> },
];

export function RejectsTab({ id, course }: { id: string; course: Course }): JSX.Element {
  const [parameters, change] = useParameters();
  const [outcome, setOutcome] = useState("");
  const mayChange = useSession().may("write", course.status.dataSource);
  const reason = REASONS.find((each) => each === parameters.get("reason"));
  const first = Math.max(Number.parseInt(parameters.get("first") ?? "") || 0, 0);
  const route = path`/henge/v1/supervisors/${id}/rejects`;
  const only = reason ? `reason=${reason}` : "";
  const listing = useJson<Listing>(`${route}?limit=${PAGE_SIZE}&offset=${first}${only && "&"}${only}`, {
    placeholderData: keepPreviousData,
  });
  const total = REASONS.filter((each) => each === (reason ?? each)).reduce(
    (sum, each) => sum + (listing.data?.counts[each] ?? 0),
    0,
  );
  const report = (text: string): void => {
    setOutcome(text);
    change({ first: undefined }, { replace: true });
  };
  const replay = async (): Promise<void> => {
    const { stored, filtered, kept } = await call<Record<"stored" | "filtered" | "kept", number>>(
      `${route}/replay?${only}`,
      { method: "POST" },
    );
    report(
      `Stored ${plural(stored, "event")}, filtered out ${formatCount(filtered)} and kept ${formatCount(kept)}.`,
    );
  };
  const discard = async (): Promise<void> => {
    const { discarded } = await call<{ discarded: number }>(`${route}?${only}`, { method: "DELETE" });
    report(`Deleted ${plural(discarded, "event")}.`);
  };
  const subject = `all ${reason ?? "rejected"} events`;
  const actions = (
    <>
      <select
        aria-label="Reason"
        value={reason ?? ""}
        onChange={(event) => change({ reason: event.target.value, first: undefined })}
      >
        <option value="">Any reason</option>
        {REASONS.map((each) => (
          <option key={each}>{each}</option>
        ))}
      </select>
      {mayChange && total > 0 && (
        <>
          <ActionButton
            verb="Replay"
            subject={subject}
            warning="They are parsed with the current spec, whatever their time, and become rows. What still cannot be parsed stays here, and what the spec's filter leaves out is gone."
            run={replay}
          />
          <ActionButton
            verb="Delete"
            subject={subject}
            warning="They can then no longer be replayed. This cannot be undone."
            isDestructive
            run={discard}
          />
        </>
      )}
    </>
  );
  return (
    <Card title="Rejected rows" actions={actions}>
      <Loaded query={listing} what="the rejected rows">
        {({ counts, bytes, letGo, events }) => (
          <>
            <Figures
              figures={[
                ["Late", formatCount(counts.late)],
                ["Early", formatCount(counts.early)],
                ["Unparseable", formatCount(counts.unparseable)],
                ["Size", formatBytes(bytes)],
                ["Let go for lack of room", formatCount(letGo)],
              ]}
            />
            {outcome && (
              <p role="status">
                <strong>{outcome}</strong>
              </p>
            )}
            <div className="bad-rows">
              <Table
                label="Rejected rows"
                columns={COLUMNS}
                rows={events}
                empty={
                  <Empty
                    title={
                      total > 0 ? "This page is past the last." : `No ${reason ?? "rejected"} event is kept.`
                    }
                  >
                    Events that are late, early or unparseable wait here, so that you can replay them.
                  </Empty>
                }
              />
            </div>
            <Pager
              label="Rejected rows"
              first={first}
              pageSize={PAGE_SIZE}
              total={total}
              onMove={(to) => change({ first: to > 0 ? String(to) : undefined })}
            />
          </>
        )}
      </Loaded>
    </Card>
  );
}
