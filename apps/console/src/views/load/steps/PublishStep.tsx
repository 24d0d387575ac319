import type { JSX } from "react";

import { useSql } from "../../../api/hooks";
import { useSession } from "../../../api/session";
import { NUMBER_TYPES } from "../../../api/sql";
import { SelectField } from "../../../ui/fields";
import { edit, useDraft } from "../draft";
import { AreaSetting, TextSetting } from "../settings";
import { isStream, listAt, type Mode, modeOf, nameOf, textAt, typeOf } from "../spec";
import { DIMENSIONS } from "./Dimensions";

const COLUMNS = `
  SELECT TABLE_NAME AS datasource, COLUMN_NAME AS name, DATA_TYPE AS type
  FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_SCHEMA = 'druid'`;
const MODES = [
  ["append", "Keep them, and append"],
  ["chunks", "Replace the time chunks that get rows"],
  ["intervals", "Replace some intervals"],
  ["all", "Replace all"],
] as const;

interface StoredColumn {
  datasource: string;
  name: string;
  type: string;
}

function setMode(mode: Mode): void {
  edit({
    "ioConfig/appendToExisting": mode === "append",
    "ioConfig/dropExisting": mode === "intervals" || undefined,
    "ioConfig/dropAll": mode === "all" || undefined,
  });
}

export function PublishStep(): JSX.Element {
  const { spec } = useDraft();
  const name = textAt(spec, "dataSource");
  const mode = modeOf(spec);
  const { may } = useSession();
  const all = useSql<StoredColumn>(COLUMNS, { refetchInterval: false }).data;
  const stored = all?.filter(({ datasource }) => datasource === name) ?? [];
  const numeric = stored.filter(({ type }) => NUMBER_TYPES.includes(type)).map((each) => each.name);
  const turned = listAt(spec, DIMENSIONS).filter(
    (each) => typeOf(each) === "string" && numeric.includes(nameOf(each)),
  );
  const hint = !name
    ? "The name by which the rows are queried."
    : !may("write", name)
      ? "Your token may not write to this datasource."
      : all &&
        may("read", name) &&
        (stored.length > 0 ? "This datasource exists." : "This datasource is new.");
  return (
    <>
      <TextSetting
        at="dataSource"
        label="Datasource"
        hint={hint}
        suggestions={[...new Set(all?.map(({ datasource }) => datasource))]}
      />
      {!isStream(spec) && (
        <SelectField
          label="Rows already there"
          hint={
            mode === "append" ? "A file that is loaded twice counts twice." : "Replacing cannot be undone."
          }
          options={MODES}
          value={mode}
          onChange={setMode}
        />
      )}
      {mode === "intervals" && (
        <AreaSetting
          at="granularitySpec/intervals"
          label="Intervals"
          hint="One to a line. New rows outside them are left out."
          spelling="lines"
          placeholder="2024-01-01/2024-02-01"
        />
      )}
      {turned.length > 0 && mode !== "all" && (
        <p className="notice" role="note">
          This load has text in {turned.map(nameOf).join(", ")}, where {name} has numbers. The whole column
          would become text. Set its type under Schema and rollup.
        </p>
      )}
    </>
  );
}
