import type { JSX } from "react";

import { isObject, type JsonObject, parseJson, writeJson } from "../../../api/json";
import { CodeEditor, JSON_LANGUAGE } from "../../../ui/CodeEditor";
import { Problem } from "../../../ui/states";
import { update, useDraft } from "../draft";

/** Why the text is no spec, if it is none. */
export function faultIn(text: string): string | undefined {
  try {
    return isObject(parseJson(text.trim())) ? undefined : "A spec is a JSON object";
  } catch (error) {
    return (error as Error).message;
  }
}

function take(typed: string): void {
  update(() => (faultIn(typed) ? { typed } : { typed, spec: parseJson(typed.trim()) as JsonObject }));
}

export function SpecStep(): JSX.Element {
  const { spec, typed } = useDraft();
  const fault = typed === undefined ? undefined : faultIn(typed);
  return (
    <>
      <p className="muted">
        The forms show this spec. Edit it, or paste a Druid task or supervisor in its place.
      </p>
      <CodeEditor
        label="Spec"
        value={typed ?? writeJson(spec, 2)}
        onChange={take}
        extensions={JSON_LANGUAGE}
      />
      {fault && (
        <Problem error={new Error(`${fault}. Until that is corrected, the forms keep the last spec.`)} />
      )}
    </>
  );
}
