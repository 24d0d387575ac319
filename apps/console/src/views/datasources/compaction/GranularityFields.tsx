import type { JSX } from "react";

import type { JsonObject } from "../../../api/json";
import { SelectField } from "../../../ui/fields";
import { formatValue } from "../../../ui/format";

const KEEP = ["", "Keep as it is"] as const;
const FIELDS = [
  ["segmentGranularity", "Time in a segment", ["hour", "day", "month", "year"]],
  ["queryGranularity", "Truncate times to", ["second", "minute", "hour", "day", "month"]],
] as const;

interface FieldsProps {
  /** A granularitySpec. */
  value: JsonObject;
  onChange: (value: JsonObject) => void;
}

export function GranularityFields({ value, onChange }: FieldsProps): JSX.Element {
  return (
    <>
      <div className="row fields">
        {FIELDS.map(([key, label, options]) => (
          <SelectField<string>
            key={key}
            label={label}
            options={[KEEP, ...options]}
            value={formatValue(value[key] ?? "")}
            onChange={(chosen) => onChange({ ...value, [key]: chosen || undefined })}
          />
        ))}
      </div>
      {value.queryGranularity && (
        <p className="notice">Times that are truncated lose their detail for good.</p>
      )}
    </>
  );
}
