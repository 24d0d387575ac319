// The place of an error in the editor.
import { setDiagnostics, setDiagnosticsEffect } from "@codemirror/lint";
import { EditorState, type Text } from "@codemirror/state";
import { EditorView } from "@codemirror/view";

import { ApiError } from "../../api/http";
import { type Statement, tokensOf } from "./statement";

/** A statement, and where it came from. */
export interface Submission {
  sent: Statement;
  /** The editor's whole text. */
  source: Text;
  /** The part of it that was run, which is shorter than `sent` if that was made an EXPLAIN. */
  from: number;
  to: number;
}

export const MARKS_GO_ON_EDIT = EditorState.transactionExtender.of(({ docChanged }) =>
  docChanged ? { effects: setDiagnosticsEffect.of([]) } : null,
);

const STATED_PLACE = / \(line \[\d+\], column \[\d+\]\)| at position (\d+)$/;

/** The node counts lines from 1, and columns from 1 in code points, where the editor counts UTF-16 units. */
function offsetOf(error: Error, text: string): number | undefined {
  if (error instanceof SyntaxError) {
    return Number(STATED_PLACE.exec(error.message)?.[1] ?? 0);
  }
  if (!(error instanceof ApiError) || error.context.line === undefined) {
    return undefined;
  }
  const lines = text.split("\n");
  const before = lines.splice(0, Number(error.context.line) - 1);
  const passed = Array.from(lines[0] ?? "").slice(0, Number(error.context.column) - 1);
  return [...before, passed.join("")].join("\n").length;
}

/** Marks the error if the text is still the same, and gives it with its line and column in the editor. */
export function placed(error: Error, { sent, source, from, to }: Submission, view: EditorView | null): Error {
  const offset = offsetOf(error, sent.text);
  if (offset === undefined) {
    return error;
  }
  const added = offset < sent.start ? 0 : sent.text.length - (to - from);
  const at = Math.min(from + Math.max(offset - added, 0), to);
  const message = error.message.replace(STATED_PLACE, "");
  if (view?.state.doc.eq(source)) {
    const end = at + (tokensOf(source.sliceString(at, to))[0]?.to ?? 0);
    view.dispatch(setDiagnostics(view.state, [{ from: at, to: end, severity: "error", message }]), {
      effects: EditorView.scrollIntoView(at),
    });
  }
  const line = source.lineAt(at);
  const column = Array.from(source.sliceString(line.from, at)).length + 1;
  return new Error(`Line ${line.number}, column ${column}: ${message}`);
}
