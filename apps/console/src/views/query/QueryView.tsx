import "./query.css";

import { closeCompletion } from "@codemirror/autocomplete";
import type { EditorView } from "@codemirror/view";
import { type JSX, useEffect, useEffectEvent, useMemo, useRef, useState } from "react";

import { useSession } from "../../api/session";
import { useParameters } from "../../shell/location";
import { Button } from "../../ui/Button";
import { CodeEditor } from "../../ui/CodeEditor";
import { FormDialog } from "../../ui/Dialog";
import { SelectField } from "../../ui/fields";
import { formatCount } from "../../ui/format";
import { Badge, Card, Page } from "../../ui/Page";
import type { Submission } from "./faults";
import { HistoryCard } from "./HistoryCard";
import { languageOf } from "./language";
import { useEditorText, useHistory } from "./memory";
import { RunCard } from "./RunCard";
import { useSchema } from "./schema";
import { SchemaCard } from "./SchemaCard";
import { explained, isLoad, isNative, mayHoldSecret, statementOf } from "./statement";
import { useRun } from "./useRun";

const ROW_LIMITS = [1000, 10_000, 100_000];
const DEFAULT_ROW_LIMIT = 10_000;

/** Of the selection, or else of all the text. */
function submissionIn({ state }: EditorView, isToExplain: boolean): Submission {
  const { main } = state.selection;
  const { from, to } = state.sliceDoc(main.from, main.to).trim() ? main : { from: 0, to: state.doc.length };
  const statement = statementOf(state.sliceDoc(from, to));
  const sent = isToExplain && statement.kind !== "native" ? explained(statement) : statement;
  return { sent, source: state.doc, from, to };
}

function Workbench(): JSX.Element {
  const editor = useRef<EditorView>(null);
  const [parameters, change] = useParameters();
  const { text, edit, share } = useEditorText();
  const history = useHistory();
  const schema = useSchema();
  const { run, start, cancel } = useRun(editor);
  const [unconfirmed, setUnconfirmed] = useState<Submission>();
  const isJson = isNative(text);
  const language = useMemo(() => languageOf(isJson, schema.data), [isJson, schema.data]);
  const limit = ROW_LIMITS.find((each) => each === Number(parameters.get("limit"))) ?? DEFAULT_ROW_LIMIT;
  const canRun = run.state !== "running" && text.trim() !== "";

  function submit(isToExplain: boolean): void {
    const view = editor.current;
    if (!view || !canRun || unconfirmed) {
      return;
    }
    closeCompletion(view);
    const submission = submissionIn(view, isToExplain);
    if (isLoad(submission.sent) && submission.sent.kind === "replace") {
      setUnconfirmed(submission);
    } else {
      begin(submission);
    }
  }

  function begin(submission: Submission): void {
    start(submission, limit);
    share();
    // A selection may hold a password without the word that gives it away.
    if (!mayHoldSecret(text)) {
      history.add(submission.source.sliceString(submission.from, submission.to).trim());
    }
  }

  function insert(name: string): void {
    editor.current?.dispatch(editor.current.state.replaceSelection(name));
    editor.current?.focus();
  }

  function open(statement: string): void {
    edit(statement);
    editor.current?.focus();
  }

  const pressed = useEffectEvent((event: KeyboardEvent) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.repeat) {
      // A link opens in a new tab on this key.
      if (!(event.target instanceof Element && event.target.closest("a, dialog"))) {
        event.preventDefault();
        submit(false);
      }
    }
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => pressed(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);

  return (
    <div className="workbench">
      <div className="stack">
        <Card title="Editor" actions={<Badge tone="plain">{isJson ? "Native JSON" : "SQL"}</Badge>}>
          <CodeEditor label="Statement" value={text} onChange={edit} extensions={language} viewRef={editor} />
          <div className="heading">
            <div className="row">
              <Button type="button" className="primary" disabled={!canRun} onClick={() => submit(false)}>
                Run
              </Button>
              <Button
                type="button"
                disabled={!canRun || isJson}
                title={isJson ? "Only SQL can be explained" : undefined}
                onClick={() => submit(true)}
              >
                Explain
              </Button>
              <Button type="button" disabled={run.state !== "running" || !run.canCancel} onClick={cancel}>
                Cancel
              </Button>
              <small>Ctrl-Enter runs the selection, or all. Ctrl-Space completes.</small>
            </div>
            <SelectField
              label="Row limit"
              options={ROW_LIMITS.map((each) => [String(each), formatCount(each)] as const)}
              value={String(limit)}
              onChange={(value) => change({ limit: value }, { replace: true })}
            />
          </div>
          {mayHoldSecret(text) && (
            <small>This may hold a password, so it is kept out of the history and the URL.</small>
          )}
        </Card>
        <RunCard run={run} />
      </div>
      <div className="stack">
        <SchemaCard schema={schema} insert={insert} open={open} />
        <HistoryCard history={history} open={open} />
      </div>
      {unconfirmed && (
        <FormDialog
          title="Replace data?"
          verb="Replace"
          isDestructive
          run={() => Promise.resolve(unconfirmed).then(begin)}
          onClose={() => setUnconfirmed(undefined)}
        >
          <p>All rows in the time that it overwrites are replaced, also where the query gives none.</p>
          <pre className="asked">{unconfirmed.sent.text.slice(unconfirmed.sent.start)}</pre>
        </FormDialog>
      )}
    </div>
  );
}

export function QueryView(): JSX.Element {
  return (
    <Page title="Query">
      <Workbench key={useSession().identity.name} />
    </Page>
  );
}
