// Controls that each show and change one setting of the spec. An empty control removes its setting.
import { type JSX, type ReactNode, useId, useState } from "react";

import { type Json, parseJson, writeJson } from "../../api/json";
import { CheckField, Field, SelectField, TextField } from "../../ui/fields";
import { formatValue } from "../../ui/format";
import { edit, useDraft } from "./draft";
import { flagAt, get, isSame } from "./spec";

interface SettingProps {
  at: string;
  label: string;
  hint?: ReactNode;
}

/** How a value is typed. `write` gives undefined for one that cannot be, and `read` may throw. */
interface Spelling {
  write: (value: Json) => string | undefined;
  read: (text: string) => Json;
}

const plain = (value: Json): string | undefined => (typeof value === "object" ? undefined : String(value));

const SPELLINGS = {
  text: { write: plain, read: (text) => text },
  // What is no number goes to the node as it is, which says what it wants.
  number: { write: plain, read: (text) => (/^(0|-?[1-9]\d*)$/.test(text.trim()) ? parseJson(text) : text) },
  delimiter: {
    write: (value) =>
      plain(value)?.replaceAll("\t", "\\t").replaceAll("\u0001", "\\u0001").replaceAll("\u0002", "\\u0002"),
    read: (text) =>
      text.replaceAll("\\t", "\t").replaceAll("\\u0001", "\u0001").replaceAll("\\u0002", "\u0002"),
  },
  lines: {
    write: (value) =>
      Array.isArray(value) && value.every((item) => typeof item === "string") ? value.join("\n") : undefined,
    read: (text) =>
      text
        .split("\n")
        .map((line) => line.trim())
        .filter(Boolean),
  },
  json: { write: (value) => writeJson(value, 2), read: parseJson },
} satisfies Record<string, Spelling>;

interface Typing {
  value: string;
  disabled: boolean;
  /** In place of the hint. */
  note?: string;
  onChange: (text: string) => void;
}

/** Shows the text as it was typed, for as long as the spec has the value that came of it. */
function useTyping(at: string, { read, write }: Spelling): Typing {
  const value = get(useDraft().spec, at);
  const [typed, setTyped] = useState<{ text: string; value?: Json; note?: string }>();
  const onChange = (text: string): void => {
    try {
      const next = text === "" ? undefined : read(text);
      setTyped({ text, value: next });
      edit({ [at]: next });
    } catch (error) {
      setTyped({ text, value, note: `This is not in the spec yet: ${(error as Error).message}` });
    }
  };
  if (typed && isSame(typed.value, value)) {
    return { value: typed.text, note: typed.note, disabled: false, onChange };
  }
  const written = value === undefined ? "" : write(value);
  return written === undefined
    ? { value: writeJson(value), note: "Change this in the JSON spec.", disabled: true, onChange }
    : { value: written, disabled: false, onChange };
}

interface TextProps extends SettingProps {
  spelling?: "text" | "number" | "delimiter";
  placeholder?: string;
  suggestions?: readonly string[];
  isSecret?: boolean;
}

export function TextSetting(props: TextProps): JSX.Element {
  const { note, ...typing } = useTyping(props.at, SPELLINGS[props.spelling ?? "text"]);
  const list = useId();
  return (
    <>
      <TextField
        label={props.label}
        hint={note ?? props.hint}
        placeholder={props.placeholder}
        type={props.isSecret ? "password" : "text"}
        autoComplete={props.isSecret ? "new-password" : "off"}
        list={props.suggestions && list}
        {...typing}
      />
      {props.suggestions && (
        <datalist id={list}>
          {props.suggestions.map((each) => (
            <option key={each} value={each} />
          ))}
        </datalist>
      )}
    </>
  );
}

interface AreaProps extends SettingProps {
  spelling: "text" | "lines" | "json";
  placeholder?: string;
  rows?: number;
}

export function AreaSetting({ at, label, hint, spelling, placeholder, rows = 3 }: AreaProps): JSX.Element {
  const { note, onChange, ...typing } = useTyping(at, SPELLINGS[spelling]);
  return (
    <Field label={label} hint={note ?? hint}>
      {(ids) => (
        <textarea
          {...ids}
          {...typing}
          rows={rows}
          wrap="off"
          spellCheck={false}
          placeholder={placeholder}
          onChange={(event) => onChange(event.target.value)}
        />
      )}
    </Field>
  );
}

interface ChoiceProps extends SettingProps {
  options: readonly (string | readonly [value: string, title: string])[];
  /** What holds if the spec does not say. */
  fallback: string;
  /** For a choice that changes other settings too. */
  onChange?: (value: string) => void;
}

export function ChoiceSetting({ at, fallback, onChange, ...field }: ChoiceProps): JSX.Element {
  const stated = formatValue(get(useDraft().spec, at) ?? fallback);
  // Druid's specs write granularities in either case.
  const value = field.options.includes(stated.toLowerCase()) ? stated.toLowerCase() : stated;
  const choose = (next: string): void => {
    if (next !== value) {
      (onChange ?? (() => edit({ [at]: next || undefined })))(next);
    }
  };
  return <SelectField {...field} value={value} onChange={choose} />;
}

export function FlagSetting({ at, label, hint }: SettingProps): JSX.Element {
  const value = flagAt(useDraft().spec, at);
  return <CheckField label={label} hint={hint} value={value} onChange={(next) => edit({ [at]: next })} />;
}

/** Settings that few loads need. */
export function More({ title, children }: { title: string; children: ReactNode }): JSX.Element {
  return (
    <details>
      <summary>{title}</summary>
      <div className="stack">{children}</div>
    </details>
  );
}

export function RemoveButton({ what, onClick }: { what: string; onClick: () => void }): JSX.Element {
  return (
    <button type="button" aria-label={`Remove ${what}`} title="Remove" onClick={onClick}>
      ×
    </button>
  );
}
