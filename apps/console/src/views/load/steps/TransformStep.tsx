import { type JSX, useState } from "react";

import type { JsonObject } from "../../../api/json";
import { CheckField, SelectField, TextField } from "../../../ui/fields";
import { edit, useDraft } from "../draft";
import { useFields } from "../sample";
import { AreaSetting, RemoveButton, TextSetting } from "../settings";
import { get, listAt, nameOf, textAt } from "../spec";
import { DIMENSIONS, withDimension } from "./Dimensions";

const TRANSFORMS = "transformSpec/transforms";
const FILTER = "transformSpec/filter";
const FILTERS = [
  ["", "All"],
  ["selector", "Where a field equals a value"],
  ["in", "Where a field is one of some values"],
  ["regex", "Where a field matches a pattern"],
  ["expression", "Where an expression is true"],
  ["and", "By several filters, as JSON"],
] as const;

function Transforms({ fields }: { fields: string[] }): JSX.Element {
  const { spec } = useDraft();
  const [name, setName] = useState("");
  const [expression, setExpression] = useState("");
  const transforms = listAt(spec, TRANSFORMS);
  const add = (): void => {
    // A transform of a new name is stored only if it is listed.
    edit({
      [TRANSFORMS]: [...transforms, { type: "expression", name, expression }],
      ...(name !== "__time" && withDimension(spec, name)),
    });
    setName("");
    setExpression("");
  };
  const remove = (number: number, removed: string): void => {
    const listed = fields.includes(removed) ? -1 : listAt(spec, DIMENSIONS).map(nameOf).indexOf(removed);
    edit({
      [`${TRANSFORMS}/${number}`]: undefined,
      ...(listed >= 0 && { [`${DIMENSIONS}/${listed}`]: undefined }),
    });
  };
  return (
    <>
      {transforms.map(nameOf).map((each, number) => (
        <div className="load-entry" key={number}>
          <TextSetting at={`${TRANSFORMS}/${number}/expression`} label={`${each} =`} />
          <RemoveButton what={`the transform ${each}`} onClick={() => remove(number, each)} />
        </div>
      ))}
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          add();
        }}
      >
        <TextField
          label="Column to compute"
          hint="A new name, or that of a field to replace."
          required
          value={name}
          onChange={setName}
        />
        <TextField
          label="Expression"
          hint="Such as upper(city). A CSV cell is text, so cast two cells to add them."
          required
          value={expression}
          onChange={setExpression}
        />
        <button>Add the transform</button>
      </form>
    </>
  );
}

function Filter({ fields }: { fields: string[] }): JSX.Element {
  const { spec } = useDraft();
  const isNegated = textAt(spec, `${FILTER}/type`) === "not";
  const at = isNegated ? `${FILTER}/field` : FILTER;
  const type = textAt(spec, `${at}/type`);
  const dimension = textAt(spec, `${at}/dimension`) || (fields[0] ?? "");
  const starts: Partial<Record<string, JsonObject>> = {
    selector: { type: "selector", dimension },
    in: { type: "in", dimension, values: [] },
    regex: { type: "regex", dimension, pattern: "." },
    expression: { type: "expression", expression: "1" },
    and: { type: "and", fields: [get(spec, at) ?? { type: "true" }] },
  };
  const hasField = ["selector", "in", "regex"].includes(type);
  const negate = (): void =>
    edit({ [FILTER]: isNegated ? get(spec, at) : { type: "not", field: get(spec, at) } });
  return (
    <>
      <SelectField<string>
        label="Rows to keep"
        options={FILTERS}
        value={type}
        onChange={(next) => edit({ [next ? at : FILTER]: starts[next] })}
      />
      {hasField && <TextSetting at={`${at}/dimension`} label="Field" suggestions={fields} />}
      {type === "selector" && <TextSetting at={`${at}/value`} label="Value" placeholder="null" />}
      {type === "in" && (
        <AreaSetting at={`${at}/values`} label="Values" hint="One to a line." spelling="lines" />
      )}
      {type === "regex" && <TextSetting at={`${at}/pattern`} label="Pattern" />}
      {type === "expression" && (
        <TextSetting at={`${at}/expression`} label="Condition" hint="Such as units > 0 && city != 'Oslo'." />
      )}
      {get(spec, at) && !hasField && type !== "expression" && (
        <AreaSetting at={at} label="Filter as JSON" spelling="json" rows={10} />
      )}
      {type && <CheckField label="Leave these rows out instead" value={isNegated} onChange={negate} />}
    </>
  );
}

export function TransformStep(): JSX.Element {
  const fields = useFields();
  const computed = listAt(useDraft().spec, TRANSFORMS).map(nameOf);
  return (
    <>
      <Transforms fields={fields} />
      <h3>Filter</h3>
      <Filter fields={[...new Set([...fields, ...computed])]} />
    </>
  );
}
