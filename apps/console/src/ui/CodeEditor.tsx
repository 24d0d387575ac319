import { json, jsonParseLinter } from "@codemirror/lang-json";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { linter } from "@codemirror/lint";
import { Annotation, Compartment, EditorState, type Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { basicSetup } from "codemirror";
import { type JSX, type RefObject, useEffect, useEffectEvent, useRef } from "react";

import "./editor.css";

export const JSON_LANGUAGE: Extension = [
  json(),
  linter((view) => (view.state.doc.length > 0 ? jsonParseLinter()(view) : [])),
];

const COLOURS = HighlightStyle.define([
  { tag: [tags.keyword, tags.typeName], color: "var(--code-keyword)" },
  { tag: tags.string, color: "var(--code-text)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--code-number)" },
  { tag: [tags.propertyName, tags.special(tags.string)], color: "var(--code-name)" },
  { tag: tags.comment, color: "var(--muted)" },
]);
const FROM_PROPS = Annotation.define<boolean>();
const SETTINGS = new Compartment();

interface EditorProps {
  label: string;
  value: string;
  /** Without it the text cannot be changed. */
  onChange?: (text: string) => void;
  /** The language, and anything else. Keep it the same object between renders. */
  extensions: Extension;
  /** For marking errors, and reading the selection. */
  viewRef?: RefObject<EditorView | null>;
}

/** Tab leaves it, so that it is no trap for the keyboard. */
export function CodeEditor({ label, value, onChange, extensions, viewRef }: EditorProps): JSX.Element {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const isReadOnly = !onChange;
  const typed = useEffectEvent((text: string) => onChange?.(text));

  useEffect(() => {
    const listener = EditorView.updateListener.of(({ docChanged, transactions, state }) => {
      if (docChanged && !transactions.some((each) => each.annotation(FROM_PROPS))) {
        typed(state.doc.toString());
      }
    });
    const made = new EditorView({
      parent: parent.current ?? undefined,
      extensions: [
        SETTINGS.of([]),
        basicSetup,
        syntaxHighlighting(COLOURS),
        EditorView.lineWrapping,
        listener,
      ],
    });
    view.current = made;
    if (viewRef) {
      viewRef.current = made;
    }
    return () => made.destroy();
  }, [viewRef]);

  useEffect(() => {
    const settings = [
      extensions,
      EditorState.readOnly.of(isReadOnly),
      EditorView.contentAttributes.of({ "aria-label": label }),
    ];
    view.current?.dispatch({ effects: SETTINGS.reconfigure(settings) });
  }, [extensions, isReadOnly, label]);

  useEffect(() => {
    const text = view.current?.state.doc;
    if (text && text.toString() !== value) {
      view.current?.dispatch({
        changes: { from: 0, to: text.length, insert: value },
        annotations: FROM_PROPS.of(true),
      });
    }
  }, [value]);

  return <div className="editor" ref={parent} />;
}
