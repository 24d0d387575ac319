import { formatTime } from "../../ui/format";

export const ALL_TIME = "-146136543-09-08T08:23:32.096Z/146140482-04-24T15:36:27.903Z";

export interface Span {
  start: number;
  end: number;
}

/** As a user would type it, and the node reads it. */
export function intervalOf({ start, end }: Span): string {
  return [start, end].map((time) => new Date(time).toISOString().replace("T00:00:00.000Z", "")).join("/");
}

/** Takes what the node takes of ISO 8601, but for periods. Times are in UTC unless they say otherwise. */
export function spanIn(interval: string): Span | undefined {
  const [start = NaN, end = NaN, ...more] = interval.split("/").map((part) => {
    const [, date, hour = "00", rest = ":00", zone = "Z"] =
      /^(\d{4}(?:-\d\d){0,2})(?:T(\d\d)(:[\d:.]+)?(Z|[+-]\d\d:\d\d)?)?$/.exec(part.trim()) ?? [];
    return date ? Date.parse(`${date}T${hour}${rest}${zone}`) : NaN;
  });
  return start < end && more.length === 0 ? { start, end } : undefined;
}

/** Takes ISO text or milliseconds. */
export function formatSpan(start: string | number | bigint, end: string | number | bigint): string {
  const dates = [start, end].map((time) => new Date(typeof time === "bigint" ? Number(time) : time));
  if (dates.every((date) => Number.isNaN(date.getTime()))) {
    return "all time";
  }
  const times = dates.map((date) => (Number.isNaN(date.getTime()) ? "any time" : formatTime(date.getTime())));
  const areDays = times.every((time) => time.endsWith(" 00:00:00"));
  return times.map((time) => (areDays ? time.slice(0, -9) : time)).join(" to ");
}
