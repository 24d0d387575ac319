// The segments by their start. The node adds them up, so that there are few bars however many they are.
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { JSX } from "react";

import { sqlObjects } from "../../../api/sql";
import { useParameters } from "../../../shell/location";
import { formatBytes } from "../../../ui/format";
import { Card } from "../../../ui/Page";
import { Empty, Loaded } from "../../../ui/states";
import { type Series, TimeChart } from "../../../ui/TimeChart";
import type { Span } from "../intervals";
import { END, START, usePace } from "../totals";
import { segmentsOf } from "./selection";

const MOST_BARS = 400;
const DAY_MS = 86_400_000;

/** `most` is its longest length in milliseconds. One with `months` has no fixed length. */
const YEAR = { name: "year", period: "P1Y", most: 366 * DAY_MS, months: 12 };
const UNITS = [
  { name: "minute", period: "PT1M", most: 60_000, months: 0 },
  { name: "hour", period: "PT1H", most: 3_600_000, months: 0 },
  { name: "day", period: "P1D", most: DAY_MS, months: 0 },
  { name: "month", period: "P1M", most: 31 * DAY_MS, months: 1 },
  YEAR,
];
type Unit = typeof YEAR;

const MEASURES = { bytes: "Size", rows: "Rows", segments: "Segments" };
type Measure = keyof typeof MEASURES;
type Bar = Record<Measure | "time", number>;

function step(time: number, unit: Unit, count = 1): number {
  const date = new Date(time);
  return unit.months ? date.setUTCMonth(date.getUTCMonth() + count * unit.months) : time + count * unit.most;
}

/** With the empty ones between, and one at each end. */
async function readBars(from: string, signal: AbortSignal): Promise<{ unit: Unit; bars: Bar[] }> {
  // A segment of all time has no place on the axis.
  const dated = `${from} AND LENGTH("start") = 24`;
  const [extent] = await sqlObjects<Record<"length" | "shortest", number | null>>(
    `SELECT MAX(${START}) - MIN(${START}) AS "length", MIN(${END} - ${START}) AS shortest ${dated}`,
    signal,
  );
  const least = Math.max((extent?.length ?? 0) / MOST_BARS, Number(extent?.shortest));
  const unit = UNITS.find(({ most }) => most >= least) ?? YEAR;
  const filled = await sqlObjects<Bar>(
    `SELECT TIMESTAMP_TO_MILLIS(TIME_FLOOR(TIME_PARSE("start"), '${unit.period}')) AS "time",
       SUM(size) AS bytes, SUM(num_rows) AS "rows", COUNT(*) AS segments ${dated} GROUP BY 1 ORDER BY 1`,
    signal,
  );
  const byTime = new Map(filled.map((bar) => [bar.time, bar]));
  const [first, last] = [filled.at(0), filled.at(-1)];
  const bars: Bar[] = [];
  if (first && last) {
    for (let time = step(first.time, unit, -1); time <= step(last.time, unit); time = step(time, unit)) {
      bars.push(byTime.get(time) ?? { time, bytes: 0, rows: 0, segments: 0 });
    }
  }
  return { unit, bars };
}

/** Sizes go in a unit that fits them, since the axis would write a gigabyte as 1B. */
function seriesOf(bars: Bar[], measure: Measure): Series {
  const values = bars.map((bar) => bar[measure]);
  if (measure !== "bytes") {
    return { name: MEASURES[measure], values };
  }
  const unit = 1000 ** Math.floor(Math.log10(Math.max(1, ...values)) / 3);
  return {
    name: `Size in ${formatBytes(unit).replace("1 ", "")}`,
    values: values.map((bytes) => bytes / unit),
  };
}

interface TimelineProps {
  name: string;
  span?: Span;
  onZoom: (span: Span) => void;
}

export function Timeline({ name, span, onZoom }: TimelineProps): JSX.Element {
  const [parameters, change] = useParameters();
  const measure =
    (["rows", "segments"] as const).find((each) => each === parameters.get("measure")) ?? "bytes";
  const from = segmentsOf(name, span);
  const timeline = useQuery({
    queryKey: ["timeline", from],
    queryFn: ({ signal }) => readBars(from, signal),
    refetchInterval: usePace(),
    placeholderData: keepPreviousData,
  });
  const choice = (
    <select
      aria-label="Height of the bars"
      value={measure}
      onChange={(event) => change({ measure: event.target.value }, { replace: true })}
    >
      {Object.entries(MEASURES).map(([value, title]) => (
        <option key={value} value={value}>
          {title}
        </option>
      ))}
    </select>
  );
  return (
    <Card title="Segment timeline" actions={choice}>
      <Loaded query={timeline} what="the timeline">
        {({ unit, bars }) =>
          bars.length === 0 ? (
            <Empty title="There is nothing to draw.">
              Live rows appear once they are published. A segment that covers all time never does.
            </Empty>
          ) : (
            <>
              <TimeChart
                label={`${MEASURES[measure]} by ${unit.name}`}
                times={[...bars.map(({ time }) => time), step(bars.at(-1)?.time ?? 0, unit)]}
                series={[seriesOf(bars, measure)]}
                hasBars
                height={180}
                onZoom={(start, end) => onZoom({ start, end })}
              />
              <small>
                A bar has the segments that start in one {unit.name}. Drag across some to list their segments.
              </small>
            </>
          )
        }
      </Loaded>
    </Card>
  );
}
