// The chart, and the ways to move through time.
import { type JSX, useMemo, useState } from "react";
import { Link } from "wouter";

import { path } from "../../api/http";
import { useParameters } from "../../shell/location";
import { Button } from "../../ui/Button";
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
  const [times, series] = useMemo(
    () => [[...overview.times, bucketOf(span.end - 1, step, 1)], [{ name: title, values: overview.values }]],
    [overview, span, step, title],
  );
  const zoomTo = (next: Span): void => change({ zoom: writeSpan(next) });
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
      <Button type="button" disabled={!zoom} onClick={() => change({ zoom: undefined })}>
        Reset zoom
      </Button>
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
        onZoom={(start, end) => zoomTo({ start, end })}
      />
      {isAsking && <SpanDialog span={span} zoomTo={zoomTo} onClose={() => setAsking(false)} />}
    </Card>
  );
}
