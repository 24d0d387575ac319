import { keepPreviousData } from "@tanstack/react-query";
import type { JSX } from "react";

import { useJson } from "../../../api/hooks";
import { path } from "../../../api/http";
import { COORDINATOR } from "../../../api/routes";
import { useSession } from "../../../api/session";
import { useParameters } from "../../../shell/location";
import { Button } from "../../../ui/Button";
import { ActionButton } from "../../../ui/Dialog";
import { formatBytes, formatCount, formatTime } from "../../../ui/format";
import { Card } from "../../../ui/Page";
import { Empty, Loaded } from "../../../ui/states";
import { Table, type TableColumn } from "../../../ui/Table";
import { formatSpan, intervalOf } from "../intervals";
import { type Totals, usePace } from "../totals";
import { mark, startTask } from "./changes";
import { IntervalAction } from "./IntervalAction";
import { IntervalFilter, useSpan } from "./IntervalFilter";

const PAGE_SIZE = 50;
const USED =
  "Queries see the rows again. What a drop rule matches becomes unused again at once, so change the rule first.";

interface Unused {
  dataSegment: { identifier: string; interval: string; version: string; size: number };
  usedStatusLastUpdatedDate: string;
  numRows: number;
}

const COLUMNS: TableColumn<Unused>[] = [
  {
    title: "Covers (UTC)",
    cell: ({ dataSegment: { identifier, interval } }) => {
      const [start = "", end = ""] = interval.split("/");
      return <span title={identifier}>{formatSpan(start, end)}</span>;
    },
  },
  { title: "Version", cell: ({ dataSegment }) => formatTime(dataSegment.version) },
  { title: "Rows", cell: ({ numRows }) => formatCount(numRows), isNumeric: true },
  { title: "Size", cell: ({ dataSegment }) => formatBytes(dataSegment.size), isNumeric: true },
  { title: "Unused since", cell: (segment) => formatTime(segment.usedStatusLastUpdatedDate) },
];

function Actions({ name }: { name: string }): JSX.Element {
  return (
    <>
      <IntervalAction verb="Use again" name={name} run={(interval) => mark(name, "markUsed", { interval })}>
        <p>This takes the unused segments that lie wholly in the interval. {USED}</p>
      </IntervalAction>
      <IntervalAction
        verb="Delete for good"
        name={name}
        isDestructive
        run={(interval) => startTask({ type: "kill", dataSource: name, interval })}
      >
        <p>
          A task deletes the unused segments that lie wholly in the interval from deep storage. Those in use
          stay.
        </p>
        <label className="check">
          <input type="checkbox" required />I know that this cannot be undone
        </label>
      </IntervalAction>
    </>
  );
}

export function UnusedTab({ totals: { name } }: { totals: Totals }): JSX.Element {
  const mayChange = useSession().may("admin", name);
  const [parameters, change] = useParameters();
  const span = useSpan();
  const after = parameters.get("after");
  // One more than is shown tells whether there is a next page.
  const page = useJson<Unused[]>(
    COORDINATOR +
      path`/metadata/datasources/${name}/unusedSegments?sortOrder=DESC&limit=${PAGE_SIZE + 1}` +
      (span ? path`&interval=${intervalOf(span)}` : "") +
      (after ? path`&lastSegmentId=${after}` : ""),
    { refetchInterval: usePace(), placeholderData: keepPreviousData },
  );
  const next = page.data?.[PAGE_SIZE] && page.data[PAGE_SIZE - 1]?.dataSegment.identifier;
  const action: TableColumn<Unused> = {
    title: "Actions",
    cell: ({ dataSegment: { identifier } }) => (
      <ActionButton
        verb="Use again"
        subject={identifier}
        warning={USED}
        run={() => mark(name, "markUsed", { segmentIds: [identifier] })}
      />
    ),
  };
  return (
    <>
      <IntervalFilter />
      <Card
        title="Unused segments"
        actions={mayChange && Boolean(page.data?.length) && <Actions name={name} />}
      >
        <Loaded query={page} what="the unused segments">
          {(rows) => (
            <Table
              label="Unused segments"
              columns={mayChange ? [...COLUMNS, action] : COLUMNS}
              rows={rows.slice(0, PAGE_SIZE)}
              keyOf={({ dataSegment }) => dataSegment.identifier}
              empty={
                <Empty title={span || after ? "There are no unused segments here." : "No segment is unused."}>
                  One that you mark unused, or that a rule drops, waits here until it is deleted for good.
                </Empty>
              }
            />
          )}
        </Loaded>
        {(after ?? next) && (
          <nav className="row pager" aria-label="Pages of Unused segments">
            <Button type="button" disabled={!after} onClick={() => change({ after: undefined })}>
              Latest
            </Button>
            <Button type="button" disabled={!next} onClick={() => change({ after: next })}>
              Next
            </Button>
          </nav>
        )}
      </Card>
    </>
  );
}
