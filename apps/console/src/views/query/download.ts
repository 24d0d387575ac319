// An answer as a file.
import Papa from "papaparse";

import { type Json, writeJson } from "../../api/json";
import { formatValue } from "../../ui/format";
import type { Answer } from "./execute";

const BYTE_ORDER_MARK = "\uFEFF";
const FORMULA = /^[\t\r\n]|^\s*[=+\-@＝＋－＠]/;
const NEGATIVE_NUMBER = /^-\d+(\.\d+)?(e[+-]?\d+)?$/i;

/** After an apostrophe a spreadsheet takes anything for text. */
function inertCell(value: Json): string | null {
  const text = value === null ? null : formatValue(value);
  return text && FORMULA.test(text) && !NEGATIVE_NUMBER.test(text) ? `'${text}` : text;
}

/** Without the mark Excel does not read UTF-8. */
function delimited({ columns, rows }: Answer, delimiter: string): string {
  const lines = [columns.map(({ name }) => name), ...rows].map((row) => row.map(inertCell));
  // Quotes tell the empty text from null, and keep a cell whole where a spreadsheet splits at other signs too.
  const quotes = (cell: string): boolean => /^$|[,;\t]/.test(cell);
  return `${BYTE_ORDER_MARK}${Papa.unparse(lines, { delimiter, quotes })}\r\n`;
}

/** A name that repeats gets a number, since a reader would keep only one of its values. */
function jsonLines({ columns, rows }: Answer): string {
  const names = new Set<string>();
  for (const { name } of columns) {
    let unique = name;
    for (let number = 2; names.has(unique); number++) {
      unique = `${name}_${number}`;
    }
    names.add(unique);
  }
  const keys = Array.from(names, (name) => writeJson(name));
  return rows.map((row) => `{${keys.map((key, at) => `${key}:${writeJson(row[at])}`).join(",")}}\n`).join("");
}

export const FORMATS = [
  { title: "CSV", ending: "csv", write: (answer: Answer) => delimited(answer, ",") },
  { title: "TSV", ending: "tsv", write: (answer: Answer) => delimited(answer, "\t") },
  { title: "JSON lines", ending: "jsonl", write: jsonLines },
];

export function download(answer: Answer, { ending, write }: (typeof FORMATS)[number]): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([write(answer)], { type: "application/octet-stream" }));
  link.download = `query${answer.isCut ? `-first-${answer.rows.length}-rows` : ""}.${ending}`;
  link.click();
  URL.revokeObjectURL(link.href);
}
