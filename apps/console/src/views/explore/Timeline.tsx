// The chart, and the ways to move through time.
import { type JSX, useMemo, useState } from "react";
import { Link } from "wouter";

import { path } from "../../api/http";
import { useParameters } from "../../shell/location";
import { FormDialog } from "../../ui/Dialog";
import { TextField } from "../../ui/fields";
import { formatTime } from "../../ui/format";
import { Card, Figures } from "../../ui/Page";
import { TimeChart } from "../../ui/TimeChart";
import { formatAmount } from "./amount";
import type { Overview } from "./reading";
import { bucketOf, moved, parseSpan, type Span, writeSpan } from "./time";

const MOVES = [
  ["Earlier", 1, -0.5],
  ["Later", 1, 0.5],
  ["Zoom in", 0.5, 0],
  ["Zoom out", 2, 0],
] as const;

function SpanDialog(props: { span: Span; zoomTo: (span: Span) => void; onClose: () => void }): JSX.Element {
  const [from, setFrom] = useState(formatTime(props.span.start));
  const [to, setTo] = useState(formatTime(props.span.end));
  const run = (): Promise<void> => {
    const span = parseSpan(`${from}/${to}`);
    return span
      ? Promise.resolve(span).then(props.zoomTo)
      : Promise.reject(
          new Error("Give two times such as 2024-01-31 or 2024-01-31 18:30, the earlier first."),
        );
  };
  return (
    <FormDialog title="Zoom to a time" verb="Zoom" run={run} onClose={props.onClose}>
      <TextField label="From (UTC)" value={from} onChange={setFrom} />
      <TextField label="Until (UTC)" value={to} onChange={setTo} />
    </FormDialog>
  );
}

export function Timeline({ overview, zoom }: { overview: Overview; zoom: Span | undefined }): JSX.Element {
  const [, change] = useParameters();
  const [isAsking, setAsking] = useState(false);
  const { span, step, title } = overview;
  // A gap at each end, or the outer bars would be cut in half.
  const [times, series] = useMemo(
    () => [
      [bucketOf(span.start, step, -1), ...overview.times, bucketOf(span.end - 1, step, 1)],
      [{ name: title, values: [null, ...overview.values, null] }],
    ],
    [overview, span, step, title],
  );
  const zoomTo = (next: Span): void => change({ zoom: writeSpan(next) });
  // A bar is drawn around the start of its bucket, and any that the drag touches is taken.
  const dragged = (start: number, end: number): void =>
    zoomTo({ start: bucketOf(start + step.millis / 2, step), end: bucketOf(end + step.millis / 2, step, 1) });
  const actions = (
    <>
      {MOVES.map(([name, factor, shift]) => (
        <button key={name} type="button" onClick={() => zoomTo(moved(zoom ?? span, factor, shift))}>
          {name}
        </button>
      ))}
      <button type="button" onClick={() => setAsking(true)}>
        Zoom to…
      </button>
      <button type="button" disabled={!zoom} onClick={() => change({ zoom: undefined })}>
        Reset zoom
      </button>
    </>
  );
  return (
    <Card title={`${title} per ${step.title}`} actions={actions}>
      <div className="heading">
        <Figures
          figures={[
            ["Total", formatAmount(overview.rows === 0 ? 0 : overview.total)],
            ["From (UTC)", formatTime(span.start)],
            ["Until", formatTime(span.end)],
            ["Newest row", formatTime(overview.newest)],
          ]}
        />
        <Link href={path`/query?text=${overview.sql}`}>Open as SQL</Link>
      </div>
      <TimeChart
        label="Chart over time"
        times={times}
        series={series}
        hasBars
        height={220}
        onZoom={dragged}
      />
      {isAsking && <SpanDialog span={span} zoomTo={zoomTo} onClose={() => setAsking(false)} />}
    </Card>
  );
}
