// Figures and values as text. Times are in UTC, as Henge's are.
import { type Json, writeJson } from "../api/json";

const WHOLE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const ROUGH = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });
const COMPACT = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });

export function formatCount(count: number | bigint): string {
  return WHOLE.format(count);
}

/** Such as 1.25M. */
export function formatCompact(number: number | bigint): string {
  return COMPACT.format(number);
}

export function formatBytes(bytes: number | bigint): string {
  const units = ["B", "kB", "MB", "GB", "TB", "PB"];
  const power = Math.min(Math.floor(Math.log10(Math.max(Number(bytes), 1)) / 3), units.length - 1);
  return `${ROUGH.format(Number(bytes) / 1000 ** power)} ${units[power] ?? ""}`;
}

export function formatDuration(millis: number): string {
  const units = [
    ["d", 86_400_000],
    ["h", 3_600_000],
    ["min", 60_000],
    ["s", 1000],
  ] as const;
  const [unit, size] = units.find(([, each]) => millis >= each) ?? ["ms", 1];
  return `${ROUGH.format(millis / size)} ${unit}`;
}

/** To the second. Takes ISO text or milliseconds. */
export function formatTime(time: string | number): string {
  const date = new Date(time);
  return Number.isNaN(date.getTime()) ? String(time) : date.toISOString().replace("T", " ").slice(0, -5);
}

/** A stored value, with all its digits. */
export function formatValue(value: Json | undefined): string {
  return typeof value === "string" ? value : writeJson(value ?? null);
}

export function plural(count: number | bigint, noun: string): string {
  return `${formatCount(count)} ${noun}${Number(count) === 1 ? "" : "s"}`;
}
