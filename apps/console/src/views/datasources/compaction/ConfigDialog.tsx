import { type JSX, useState } from "react";

import { call } from "../../../api/http";
import { isObject, type JsonObject, parseJson, writeJson } from "../../../api/json";
import { CodeEditor, JSON_LANGUAGE } from "../../../ui/CodeEditor";
import { FormDialog } from "../../../ui/Dialog";
import { CheckField, TextField } from "../../../ui/fields";
import { formatValue } from "../../../ui/format";
import { GranularityFields } from "./GranularityFields";

function objectIn(text: string): JsonObject | undefined {
  try {
    const value = parseJson(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

interface ConfigProps {
  route: string;
  config: JsonObject;
  onClose: () => void;
}

/** The fields edit the JSON, which keeps the settings that they lack. */
export function ConfigDialog({ route, config: stored, onClose }: ConfigProps): JSX.Element {
  const [text, setText] = useState(() => writeJson(stored, 2));
  const config = objectIn(text);
  const set = (changes: JsonObject): void => setText(writeJson({ ...config, ...changes }, 2));
  return (
    <FormDialog
      title="Automatic compaction"
      verb="Save"
      run={() => call(route, { body: text })}
      onClose={onClose}
    >
      <fieldset className="stack" disabled={!config}>
        <CheckField
          label="Compact automatically"
          value={config?.enabled !== false}
          onChange={(enabled) => set({ enabled })}
        />
        <TextField
          label="Leave the latest alone"
          hint="A period before the end of the latest segment, such as P1D. With PT0S everything is compacted."
          value={formatValue(config?.skipOffsetFromLatest ?? "")}
          onChange={(period) => set({ skipOffsetFromLatest: period || undefined })}
        />
        <GranularityFields
          value={isObject(config?.granularitySpec) ? config.granularitySpec : {}}
          onChange={(granularitySpec) => set({ granularitySpec })}
        />
      </fieldset>
      <CodeEditor label="Settings as JSON" value={text} onChange={setText} extensions={JSON_LANGUAGE} />
      <p className="muted">
        The JSON also takes partitions, columns and filters. A compaction cannot be undone.
      </p>
    </FormDialog>
  );
}
