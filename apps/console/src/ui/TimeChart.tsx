import "uplot/dist/uPlot.min.css";

import { type JSX, useEffect, useEffectEvent, useMemo, useRef } from "react";
import uPlot from "uplot";

import { parseJson, writeJson } from "../api/json";
import { formatCompact, formatTime } from "./format";
import { useTheme } from "./theme";

export interface Series {
  name: string;
  /** One for each time. Null leaves a gap. */
  values: (number | null)[];
}

interface ChartProps {
  label: string;
  /** Ascending milliseconds. */
  times: number[];
  series: Series[];
  /** A bar lasts from its time until the next, so there is one time more than values. */
  hasBars?: boolean;
  height?: number;
  /** With it, a drag tells the caller the start and the end of the bars that it touches. */
  onZoom?: (start: number, end: number) => void;
}

const SERIES_COLOURS = 6;
const EXACT = new Intl.NumberFormat("en-US", { maximumFractionDigits: 3 });

/** A canvas cannot use CSS variables, nor light-dark(). */
function colourOf(variable: string, within: HTMLElement): string {
  within.style.outlineColor = `var(${variable})`;
  return getComputedStyle(within).outlineColor;
}

function barAt(chart: uPlot, left: number): number {
  const time = chart.posToVal(left, "x");
  return Math.max(
    Array.from(chart.data[0])
      .slice(0, -1)
      .findLastIndex((start) => start <= time),
    0,
  );
}

/** There is no half of a row. */
function ticksOf(chart: uPlot, ticks: number[]): (number | null)[] {
  const isWhole = chart.data
    .slice(1)
    .every((values) => Array.from(values).every((value) => Number.isInteger(value ?? 0)));
  return ticks.map((tick) => (isWhole && !Number.isInteger(tick) ? null : tick));
}

function optionsOf(parent: HTMLElement, names: string[], hasBars: boolean): Omit<uPlot.Options, "height"> {
  const lines = { stroke: colourOf("--line", parent), width: 1 };
  const axis = { stroke: colourOf("--muted", parent), grid: lines, ticks: lines };
  return {
    width: parent.clientWidth,
    ms: 1,
    tzDate: (time) => uPlot.tzDate(new Date(time), "Etc/UTC"),
    padding: [10, 32, 0, 0],
    scales: {
      y: { range: (_, least, most) => uPlot.rangeNum(Math.min(least, 0), Math.max(most, 0) || 1, 0.1, true) },
    },
    axes: [
      {
        ...axis,
        space: 80,
        // From each length of a step: the label, and those for a new year, month, day, hour, minute, second.
        values: [
          [365 * 86_400_000, "{YYYY}", null, null, null, null, null, null, 1],
          [28 * 86_400_000, "{MMM}", "\n{YYYY}", null, null, null, null, null, 1],
          [86_400_000, "{MMM} {D}", "\n{YYYY}", null, null, null, null, null, 1],
          [60_000, "{HH}:{mm}", "\n{YYYY}-{MM}-{DD}", null, "\n{MMM} {D}", null, null, null, 1],
          [1000, "{HH}:{mm}:{ss}", "\n{YYYY}-{MM}-{DD}", null, "\n{MMM} {D}", null, null, null, 1],
          [1, "{mm}:{ss}.{fff}", "\n{YYYY}-{MM}-{DD} {HH}h", null, null, null, null, null, 1],
        ],
      },
      {
        ...axis,
        size: 56,
        filter: ticksOf,
        values: (_, ticks: (number | null)[]) =>
          ticks.map((tick) => (tick === null ? null : formatCompact(tick))),
      },
    ],
    series: [
      { label: "Time (UTC)", value: (_, time: number | null) => (time === null ? "–" : formatTime(time)) },
      ...names.map((label, at): uPlot.Series => {
        const stroke = colourOf(`--series-${at % SERIES_COLOURS}`, parent);
        const hasFill = hasBars || names.length === 1;
        return {
          label,
          stroke,
          width: hasBars ? 0 : 2,
          fill: hasFill ? `color-mix(in srgb, ${stroke} ${hasBars ? 80 : 12}%, transparent)` : undefined,
          value: (_, value: number | null) => (value === null ? "–" : EXACT.format(value)),
          ...(hasBars
            ? { paths: uPlot.paths.bars?.({ size: [0.92, Infinity], align: 1 }), points: { show: false } }
            : {}),
        };
      }),
    ],
  };
}

export function TimeChart({
  label,
  times,
  series,
  hasBars = false,
  height = 240,
  onZoom,
}: ChartProps): JSX.Element {
  const parent = useRef<HTMLElement>(null);
  const plot = useRef<uPlot>(null);
  const { isDark } = useTheme();
  const names = writeJson(series.map((each) => each.name));
  const data = useMemo(
    (): uPlot.AlignedData => [times, ...series.map(({ values }) => (hasBars ? [...values, null] : values))],
    [times, series, hasBars],
  );
  const currentData = useEffectEvent(() => data);
  const canZoom = Boolean(onZoom);
  const zoom = useEffectEvent((chart: uPlot) => {
    const { left, width } = chart.select;
    if (width > 4) {
      chart.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
      onZoom?.(times[barAt(chart, left)] ?? 0, times[barAt(chart, left + width) + 1] ?? 0);
    }
  });

  useEffect(() => {
    const element = parent.current;
    if (!element) {
      return undefined;
    }
    const options: uPlot.Options = {
      ...optionsOf(element, parseJson(names) as string[], hasBars),
      height,
      cursor: {
        y: false,
        drag: { x: canZoom, setScale: false },
        ...(hasBars && { dataIdx: (chart) => barAt(chart, chart.cursor.left ?? 0), points: { show: false } }),
      },
      hooks: { setSelect: [(chart) => zoom(chart)] },
    };
    const made = new uPlot(options, currentData(), element);
    plot.current = made;
    const sizes = new ResizeObserver(() => made.setSize({ width: element.clientWidth, height }));
    sizes.observe(element);
    return () => {
      sizes.disconnect();
      made.destroy();
    };
  }, [names, hasBars, height, canZoom, isDark]);

  useEffect(() => plot.current?.setData(data), [data]);

  return <figure className="chart" aria-label={label} ref={parent} />;
}
