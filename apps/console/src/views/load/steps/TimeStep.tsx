import type { JSX } from "react";

import { SelectField } from "../../../ui/fields";
import { edit, useDraft } from "../draft";
import { useFields } from "../sample";
import { TextSetting } from "../settings";
import { CONSTANT_TIME, get, NO_TIME_COLUMN, textAt } from "../spec";

const FORMATS = [
  "auto",
  "iso",
  "posix",
  "millis",
  "micro",
  "nano",
  "dd/MM/yyyy",
  "MM/dd/yyyy",
  "dd.MM.yyyy HH:mm:ss",
];
const ZONES = Intl.supportedValuesOf("timeZone");
const ORIGINS = [
  ["column", "A field"],
  ["constant", "A constant"],
] as const;

export function TimeStep(): JSX.Element {
  const { spec, proposed } = useDraft();
  const fields = useFields();
  const isConstant = textAt(spec, "timestampSpec/column") === NO_TIME_COLUMN;
  const choose = (origin: string): void => {
    const found = textAt(proposed, "timestampSpec/column");
    const column = found && found !== NO_TIME_COLUMN ? found : (fields[0] ?? "timestamp");
    edit({
      "timestampSpec/column": origin === "constant" ? NO_TIME_COLUMN : column,
      "timestampSpec/format": origin === "constant" ? undefined : get(proposed, "timestampSpec/format"),
      "timestampSpec/missingValue": origin === "constant" ? CONSTANT_TIME.missingValue : undefined,
    });
  };
  return (
    <>
      <SelectField
        label="Time comes from"
        hint="Every row has a time, by which it is stored and charted."
        options={ORIGINS}
        value={isConstant ? "constant" : "column"}
        onChange={choose}
      />
      {isConstant ? (
        <TextSetting at="timestampSpec/missingValue" label="Time of every row" hint="In ISO 8601." />
      ) : (
        <>
          <TextSetting
            at="timestampSpec/column"
            label="Time field"
            placeholder="timestamp"
            suggestions={fields}
          />
          <TextSetting
            at="timestampSpec/format"
            label="Time format"
            hint="iso, posix (seconds), millis, micro, nano, or a pattern such as dd/MM/yyyy HH:mm."
            placeholder="auto"
            suggestions={FORMATS}
          />
          <TextSetting
            at="timestampSpec/timeZone"
            label="Time zone"
            hint="Of times that name none."
            placeholder="UTC"
            suggestions={ZONES}
          />
          <TextSetting
            at="timestampSpec/missingValue"
            label="Time if it is missing"
            hint="In ISO 8601. Without it, such rows are left out."
          />
        </>
      )}
    </>
  );
}
