import type { JSX } from "react";

import { isObject } from "../../../api/json";
import { edit, useDraft } from "../draft";
import { AreaSetting, ChoiceSetting, FlagSetting, More, RemoveButton, TextSetting } from "../settings";
import { flagAt, get, hasParser, isStream, listAt, textAt } from "../spec";

const FORMATS = [
  ["csv", "CSV"],
  ["tsv", "TSV"],
  ["json", "JSON"],
  ["regex", "Regular expression"],
  ["lines", "Whole lines"],
  ["avro_ocf", "Avro files"],
] as const;
const ENCODINGS = ["UTF-8", "UTF-16LE", "UTF-16BE", "windows-1252", "ISO-8859-1", "Shift_JIS", "GBK"];

/** `at` is the format's setting. */
function Cells({ at }: { at: string }): JSX.Element {
  const { spec } = useDraft();
  return (
    <>
      <TextSetting
        at={`${at}/delimiter`}
        label="Delimiter"
        hint="Write a tab as \t."
        spelling="delimiter"
        placeholder={textAt(spec, `${at}/type`) === "csv" ? "," : "\\t"}
      />
      <FlagSetting at={`${at}/findColumnsFromHeader`} label="A header names the columns" />
      {(!flagAt(spec, `${at}/findColumnsFromHeader`) || get(spec, `${at}/columns`)) && (
        <AreaSetting at={`${at}/columns`} label="Columns" hint="One to a line." spelling="lines" rows={5} />
      )}
      <TextSetting at={`${at}/skipHeaderRows`} label="Lines to skip" spelling="number" placeholder="0" />
      <ChoiceSetting
        at={`${at}/decimalSeparator`}
        label="Decimal mark"
        fallback=""
        options={[
          ["", "Not stated"],
          [".", "Point, as in 1,234.5"],
          [",", "Comma, as in 1.234,5"],
        ]}
      />
      <More title="Nulls and lists">
        <AreaSetting
          at={`${at}/nullValues`}
          label="Cells that stand for null"
          hint="One to a line, such as NA."
          spelling="lines"
        />
        <TextSetting
          at={`${at}/listDelimiter`}
          label="List delimiter"
          hint="Parts the values of a multi-value cell."
          spelling="delimiter"
          placeholder="\u0001"
        />
      </More>
    </>
  );
}

function Paths({ at }: { at: string }): JSX.Element {
  const { spec } = useDraft();
  const fields = listAt(spec, at);
  const add = (): void =>
    edit({ [at]: [...fields, { type: "path", name: `field_${fields.length + 1}`, expr: "$.a.b" }] });
  return (
    <>
      <h3>Nested values</h3>
      {fields.map((field, number) => (
        <div className="load-entry" key={number}>
          <TextSetting at={`${at}/${number}/name`} label={`Field ${number + 1}`} />
          {isObject(field) && <TextSetting at={`${at}/${number}/expr`} label={`Path ${number + 1}`} />}
          <RemoveButton
            what={`field ${number + 1}`}
            onClick={() => edit({ [`${at}/${number}`]: undefined })}
          />
        </div>
      ))}
      <button type="button" onClick={add}>
        Add a path
      </button>
    </>
  );
}

export function ParseStep(): JSX.Element {
  const { spec } = useDraft();
  const at = textAt(spec, "inputFormat/type") === "kafka" ? "inputFormat/valueFormat" : "inputFormat";
  const type = textAt(spec, `${at}/type`);
  const choose = (next: string): void => {
    const isTable = next === "csv" || next === "tsv";
    edit({
      [`${at}/type`]: next,
      [`${at}/delimiter`]: undefined,
      ...(!isTable && { [`${at}/findColumnsFromHeader`]: undefined }),
      ...(isTable && !get(spec, `${at}/columns`) && { [`${at}/findColumnsFromHeader`]: true }),
      ...(next !== "json" && next !== "avro_ocf" && { [`${at}/flattenSpec`]: undefined }),
    });
  };
  return (
    <>
      <ChoiceSetting
        at={`${at}/type`}
        label="Format"
        fallback={hasParser(spec) ? "tsv" : ""}
        options={FORMATS}
        onChange={choose}
      />
      {!isStream(spec) && !type.startsWith("avro") && (
        <TextSetting at={`${at}/encoding`} label="Encoding" placeholder="UTF-8" suggestions={ENCODINGS} />
      )}
      {(type === "csv" || type === "tsv") && <Cells at={at} />}
      {type === "regex" && (
        <>
          <TextSetting
            at={`${at}/pattern`}
            label="Pattern"
            hint="It must match the whole line, and each group is a field."
          />
          <AreaSetting
            at={`${at}/columns`}
            label="Columns"
            hint="A name for each group, one to a line."
            spelling="lines"
            rows={5}
          />
        </>
      )}
      {type === "json" && !isStream(spec) && (
        <TextSetting
          at={`${at}/eventsAt`}
          label="Events are at"
          hint="If they are a list within an object, such as hits.hits."
        />
      )}
      {(type === "json" || type.startsWith("avro")) && <Paths at={`${at}/flattenSpec/fields`} />}
    </>
  );
}
