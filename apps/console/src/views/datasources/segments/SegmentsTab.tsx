import { keepPreviousData } from "@tanstack/react-query";
import type { JSX } from "react";

import { useSql } from "../../../api/hooks";
import { useSession } from "../../../api/session";
import { useParameters } from "../../../shell/location";
import { ActionButton } from "../../../ui/Dialog";
import { formatBytes, formatCount, formatTime, plural } from "../../../ui/format";
import { Badge, Card } from "../../../ui/Page";
import { Pager } from "../../../ui/Pager";
import { Empty, Loaded } from "../../../ui/states";
import { Table, type TableColumn } from "../../../ui/Table";
import { formatSpan, intervalOf } from "../intervals";
import { START, type Totals, usePace } from "../totals";
import { mark } from "./changes";
import { IntervalAction } from "./IntervalAction";
import { IntervalFilter, useSpan } from "./IntervalFilter";
import { segmentsOf } from "./selection";
import { Timeline } from "./Timeline";

const PAGE_SIZE = 50;
const UNUSED = "Queries stop seeing the rows. The files stay in deep storage, so this can be undone.";

interface Segment {
  id: string;
  start: string;
  end: string;
  version: string;
  part: number;
  rows: number;
  bytes: number;
  replicas: number;
  due: number;
  isCompacted: boolean;
}

const COLUMNS: TableColumn<Segment>[] = [
  { title: "Covers (UTC)", cell: ({ id, start, end }) => <span title={id}>{formatSpan(start, end)}</span> },
  { title: "Version", cell: ({ version }) => formatTime(version) },
  { title: "Partition", cell: ({ part }) => part, isNumeric: true },
  { title: "Rows", cell: ({ rows }) => formatCount(rows), isNumeric: true },
  { title: "Size", cell: ({ bytes }) => formatBytes(bytes), isNumeric: true },
  {
    title: "Replicas",
    cell: ({ replicas, due }) =>
      replicas > 0 ? `${replicas} of ${due}` : <Badge tone="bad">not served</Badge>,
    isNumeric: true,
  },
  { title: "Compacted", cell: ({ isCompacted }) => (isCompacted ? "yes" : "no") },
];

export function SegmentsTab({
  totals: { name, segments, liveRows, hasStream },
}: {
  totals: Totals;
}): JSX.Element {
  const mayChange = useSession().may("admin", name);
  const [parameters, change] = useParameters();
  const span = useSpan();
  const from = segmentsOf(name, span);
  const options = { refetchInterval: usePace(), placeholderData: keepPreviousData };
  const count = useSql<{ total: number }>(`SELECT COUNT(*) AS total ${from}`, {
    ...options,
    enabled: Boolean(span),
  });
  const total = span ? count.data?.[0]?.total : segments;
  const wanted = Math.max(Number.parseInt(parameters.get("first") ?? "") || 0, 0);
  const first = wanted < (total ?? Infinity) ? wanted : 0;
  const page = useSql<Segment>(
    `SELECT segment_id AS id, "start", "end", version, partition_num AS part, num_rows AS "rows", size AS bytes,
       num_replicas AS replicas, replication_factor AS due, last_compaction_state IS NOT NULL AS isCompacted
     ${from} ORDER BY ${START} DESC, version DESC, partition_num LIMIT ${PAGE_SIZE} OFFSET ${first}`,
    options,
  );
  const action: TableColumn<Segment> = {
    title: "Actions",
    cell: ({ id }) => (
      <ActionButton
        verb="Mark unused"
        subject={id}
        warning={UNUSED}
        isDestructive
        run={() => mark(name, "markUnused", { segmentIds: [id] })}
      />
    ),
  };
  const actions = mayChange && (
    <IntervalAction
      verb="Mark unused"
      name={name}
      isDestructive
      run={(interval) => mark(name, "markUnused", { interval })}
    >
      <p>This takes the segments that lie wholly in the interval. {UNUSED}</p>
      {hasStream && (
        <p className="notice">
          Its stream goes on, and its live rows stay. Suspend it first to take them too.
        </p>
      )}
    </IntervalAction>
  );
  return (
    <>
      <IntervalFilter />
      <Timeline
        name={name}
        span={span}
        onZoom={(to) => change({ interval: intervalOf(to), first: undefined })}
      />
      <Card title="Segments" actions={actions}>
        {liveRows > 0 && <p className="muted">Not in a segment yet: {plural(liveRows, "live row")}.</p>}
        <Loaded query={page} what="the segments">
          {(rows) => (
            <Table
              label="Segments"
              columns={mayChange ? [...COLUMNS, action] : COLUMNS}
              rows={rows}
              keyOf={({ id }) => id}
              empty={
                <Empty title={span ? "No segment in use overlaps this interval." : "No segment is in use."}>
                  {span ? "Widen it, or look" : "Look"} among the unused segments.
                </Empty>
              }
            />
          )}
        </Loaded>
        <Pager
          label="Segments"
          first={first}
          pageSize={PAGE_SIZE}
          total={total ?? first}
          onMove={(to) => change({ first: to > 0 ? String(to) : undefined })}
        />
      </Card>
    </>
  );
}
