// Which time is shown, and in what steps.
export interface Span {
  start: number;
  /** Left out. */
  end: number;
}

export interface Step {
  title: string;
  period: string;
  /** For months, roughly. */
  millis: number;
  months?: number;
}

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const WEEK = 7 * DAY;
const FIRST_MONDAY = 4 * DAY;
const MOST_BUCKETS = 180;
const ALL_TIME: Span = { start: Date.parse("0000-01-01T00:00:00Z"), end: Date.parse("9999-12-31T23:59:59Z") };

/** Each ends with the newest row rather than now, so that it also serves for old data. */
export const RANGES = [
  { value: "", title: "Automatic" },
  { value: "5m", title: "Latest 5 minutes", millis: 5 * MINUTE },
  { value: "1h", title: "Latest hour", millis: HOUR },
  { value: "1d", title: "Latest day", millis: DAY },
  { value: "7d", title: "Latest 7 days", millis: WEEK },
  { value: "30d", title: "Latest 30 days", millis: 30 * DAY },
  { value: "all", title: "All data" },
];

function stepsOf(unit: string, period: string, millis: number, counts: number[], months?: number): Step[] {
  return counts.map((count) => ({
    title: count === 1 ? unit : `${count} ${unit}s`,
    period: period.replace("#", String(count)),
    millis: count * millis,
    months: months && count * months,
  }));
}

const LONGEST_STEP: Step = { title: "100 years", period: "P100Y", millis: 36_600 * DAY, months: 1200 };
const STEPS = [
  ...stepsOf("second", "PT#S", SECOND, [1, 5, 10, 30]),
  ...stepsOf("minute", "PT#M", MINUTE, [1, 5, 10, 15, 30]),
  ...stepsOf("hour", "PT#H", HOUR, [1, 3, 6, 12]),
  ...stepsOf("day", "P#D", DAY, [1]),
  ...stepsOf("week", "P#W", WEEK, [1]),
  ...stepsOf("month", "P#M", 31 * DAY, [1, 3], 1),
  ...stepsOf("year", "P#Y", 366 * DAY, [1, 10], 12),
];

const GRANULARITY_PERIODS: Partial<Record<string, string>> = {
  MINUTE: "PT1M",
  FIVE_MINUTE: "PT5M",
  TEN_MINUTE: "PT10M",
  FIFTEEN_MINUTE: "PT15M",
  THIRTY_MINUTE: "PT30M",
  HOUR: "PT1H",
  SIX_HOUR: "PT6H",
  DAY: "P1D",
  WEEK: "P1W",
  MONTH: "P1M",
  QUARTER: "P3M",
  YEAR: "P1Y",
};

/** No finer than the granularity to which the times were cut when they were stored. */
export function stepFor({ start, end }: Span, granularity: string): Step {
  const finest = STEPS.find(({ period }) => period === GRANULARITY_PERIODS[granularity])?.millis ?? 0;
  return STEPS.find(({ millis }) => millis >= Math.max(finest, (end - start) / MOST_BUCKETS)) ?? LONGEST_STEP;
}

/** The start of the time's bucket, or of one that many later, as TIME_FLOOR has it. */
export function bucketOf(time: number, { millis, months }: Step, later = 0): number {
  if (months) {
    const date = new Date(time);
    const month = (date.getUTCFullYear() - 1970) * 12 + date.getUTCMonth();
    return Date.UTC(1970, (Math.floor(month / months) + later) * months);
  }
  const origin = millis === WEEK ? FIRST_MONDAY : 0;
  return (Math.floor((time - origin) / millis) + later) * millis + origin;
}

/** Automatic is all the data, but at most the latest hour while rows of the present arrive. */
export function spanOf(range: string, data: Span, now: number): Span {
  // A row dated far ahead must not take the view with it.
  const end = data.start < now && data.end > now + DAY ? now : data.end;
  const length = RANGES.find(({ value }) => value === range)?.millis;
  if (length) {
    return { start: end - length, end };
  }
  if (range === "all" || Math.abs(now - data.end) > 5 * MINUTE) {
    return data;
  }
  // A stream's first minute fills from the left.
  return { start: Math.max(data.start, end - HOUR), end: Math.max(end, data.start + MINUTE) };
}

/** Its length times `factor`, with its middle moved by `shift` lengths, on whole seconds. */
export function moved({ start, end }: Span, factor: number, shift: number): Span {
  const length = Math.ceil(((end - start) * factor) / SECOND) * SECOND;
  const first = Math.round((start + (end - start) * (0.5 + shift) - length / 2) / SECOND) * SECOND;
  return { start: Math.max(first, ALL_TIME.start), end: Math.min(first + length, ALL_TIME.end) };
}

export function writeSpan({ start, end }: Span): string {
  return [start, end].map((time) => new Date(time).toISOString().replace(".000", "")).join("/");
}

/** Takes a day with or without a time, in UTC. NaN for anything else. */
function parseTime(text: string): number {
  const [, day, clock = "00:00"] = /^(\d{4}-\d\d-\d\d)(?:[T ]([\d:.]+)Z?)?$/.exec(text.trim()) ?? [];
  // Date.parse takes February 30 for a day in March.
  return day && new Date(day).getUTCDate() === Number(day.slice(-2)) ? Date.parse(`${day}T${clock}Z`) : NaN;
}

export function parseSpan(text: string): Span | undefined {
  const [start = NaN, end = NaN] = text.split("/").map(parseTime);
  return start < end ? { start, end } : undefined;
}
