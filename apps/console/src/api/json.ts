// JSON whose integers keep their digits: one that a number would round is a bigint.
import { isInteger, parse, stringify } from "lossless-json";

export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json | undefined;
}

function parseNumber(text: string): number | bigint {
  const number = Number(text);
  return isInteger(text) && !Number.isSafeInteger(number) ? BigInt(text) : number;
}

/** Throws a SyntaxError that names the position. */
export function parseJson(text: string): Json {
  return parse(text, null, parseNumber) as Json;
}

export function writeJson(value: unknown, indent?: number): string {
  return stringify(value, null, indent) ?? "null";
}

export function isObject(value: Json | undefined): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
