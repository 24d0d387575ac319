// Colours and completion for SQL and for native queries.
import {
  acceptCompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
  insertCompletionText,
} from "@codemirror/autocomplete";
import { json } from "@codemirror/lang-json";
import { SQLDialect } from "@codemirror/lang-sql";
import { EditorState, type Extension, Prec } from "@codemirror/state";
import { keymap, placeholder } from "@codemirror/view";

import { writeJson } from "../../api/json";
import { quoteName } from "../../api/sql";
import { MARKS_GO_ON_EDIT } from "./faults";
import { DATASOURCES, KEYWORDS, type Schema, type SchemaTable, writtenName, writtenTable } from "./schema";
import { isComment, tokensOf } from "./statement";

const SQL = SQLDialect.define({
  keywords: KEYWORDS.join(" ").toLowerCase(),
  types: "bigint boolean double float integer varchar",
  slashComments: true,
});

function nameOf(token: string): string {
  return token.startsWith('"') ? token.slice(1, -1).replaceAll('""', '"') : token;
}

/** Those of the tables that the text names, or else of all datasources. */
function columnOptions({ tables }: Schema, isNamed: (name: string) => boolean): Completion[] {
  const used = tables.filter(({ name }) => isNamed(name));
  const columns = (used.length > 0 ? used : tables.filter(({ schema }) => schema === DATASOURCES)).flatMap(
    (table) => table.columns,
  );
  return Array.from(new Map(columns.map(({ name, type }) => [name, type])), ([name, type]) => ({
    label: name,
    apply: writtenName(name),
    detail: type.toLowerCase(),
    type: "property",
    boost: 2,
  }));
}

function tableOption(table: SchemaTable, apply: string): Completion {
  return {
    label: table.name,
    apply,
    detail: table.schema === DATASOURCES ? "datasource" : table.schema,
    type: "class",
  };
}

/** For a name whose opening quote is typed. The editor may have closed it already. */
function inQuotes(options: Completion[], from: number, quote: (name: string) => string): CompletionResult {
  const apply: Completion["apply"] = (view, { label }, _, to) => {
    const end = view.state.sliceDoc(to, to + 1) === '"' ? to + 1 : to;
    view.dispatch(insertCompletionText(view.state, quote(label), from, end));
  };
  return { from: from + 1, options: options.map((option) => ({ ...option, apply })) };
}

function completeSql(schema: Schema, { state, pos, explicit }: CompletionContext): CompletionResult | null {
  const tokens = tokensOf(state.doc.toString());
  const touched = tokens.find(({ from, to }) => from < pos && pos <= to);
  if (touched && (isComment(touched) || /^['\d]/.test(touched.text))) {
    return null;
  }
  const typed = touched && /^["\p{XIDC}]/u.test(touched.text) ? touched : undefined;
  const from = typed?.from ?? pos;
  const [previous = "", qualifier = ""] = tokens
    .filter((token) => token.to <= from && !isComment(token))
    .slice(-2)
    .reverse()
    .map(({ text }) => nameOf(text));
  if (!explicit && ((!typed && previous !== ".") || /^as$/i.test(previous))) {
    return null;
  }
  const names = new Set(tokens.map(({ text }) => nameOf(text)));
  const inSchema = previous === "." ? schema.tables.filter((table) => table.schema === qualifier) : [];
  const wantsTable = /^(from|join|into)$/i.test(previous);
  const options =
    inSchema.length > 0
      ? inSchema.map((table) => tableOption(table, writtenName(table.name)))
      : wantsTable
        ? schema.tables.map((table) => tableOption(table, writtenTable(table)))
        : columnOptions(schema, (name) => names.has(name));
  if (typed?.text.startsWith('"')) {
    const isClosed = pos === typed.to && /^"([^"]|"")*"$/.test(typed.text);
    return isClosed ? null : inQuotes(options, from, quoteName);
  }
  if (previous !== "." && !wantsTable) {
    options.push(
      ...KEYWORDS.map((label) => ({ label, type: "keyword", boost: 1 })),
      ...schema.functions
        .filter((name) => !KEYWORDS.includes(name))
        .map((label) => ({ label, type: "function" })),
    );
  }
  return { from, options, validFor: /^\p{XIDC}*$/u };
}

function completeNative(schema: Schema, context: CompletionContext): CompletionResult | null {
  const before = context.state.sliceDoc(Math.max(context.pos - 2000, 0), context.pos);
  const [, key = "", typed = ""] =
    /"(\w+)"\s*:\s*(?:\[\s*(?:"[^"]*"\s*,\s*)*)?"([^"\n]*)$/.exec(before) ?? [];
  const from = context.pos - typed.length - 1;
  if (/^dataSources?$/.test(key)) {
    const datasources = schema.tables.filter((table) => table.schema === DATASOURCES);
    return inQuotes(
      datasources.map((table) => tableOption(table, table.name)),
      from,
      writeJson,
    );
  }
  const text = context.state.doc.toString();
  return /^(columns?|dimensions?|searchDimensions|fieldName)$/.test(key)
    ? inQuotes(
        columnOptions(schema, (name) => text.includes(writeJson(name))),
        from,
        writeJson,
      )
    : null;
}

export function languageOf(isNative: boolean, schema: Schema = { tables: [], functions: [] }): Extension {
  const autocomplete = (context: CompletionContext): CompletionResult | null =>
    (isNative ? completeNative : completeSql)(schema, context);
  return [
    isNative ? json() : SQL,
    EditorState.languageData.of(() => [{ autocomplete }]),
    MARKS_GO_ON_EDIT,
    placeholder("SELECT … or a native query in JSON"),
    // With no list open, Tab still leaves the editor.
    keymap.of([{ key: "Tab", run: acceptCompletion }]),
    // The view runs the statement on this key, which would otherwise also add a line.
    Prec.highest(keymap.of(["Ctrl-Enter", "Meta-Enter"].map((key) => ({ key, run: () => true })))),
  ];
}
