import type { JSX } from "react";

import { CheckField } from "../../../ui/fields";
import { edit, useDraft } from "../draft";
import { useFields } from "../sample";
import { ChoiceSetting, RemoveButton, TextSetting } from "../settings";
import { flagAt, listAt, nameOf, textAt } from "../spec";
import { Dimensions } from "./Dimensions";

const GRANULARITIES = [
  "none",
  "second",
  "minute",
  "fifteen_minute",
  "hour",
  "day",
  "week",
  "month",
  "quarter",
  "year",
];
const AGGREGATORS = [
  "count",
  "longSum",
  "doubleSum",
  "longMin",
  "longMax",
  "doubleMin",
  "doubleMax",
  "exactDistinct",
  "HLLSketchBuild",
  "thetaSketch",
  "quantilesDoublesSketch",
];

function Metric({ number, fields }: { number: number; fields: string[] }): JSX.Element {
  const { spec } = useDraft();
  const at = `metricsSpec/${number}`;
  const input = textAt(spec, `${at}/expression`) ? "expression" : "fieldName";
  return (
    <fieldset className="load-entry" aria-label={`Metric ${number + 1}`}>
      <TextSetting at={`${at}/name`} label="Name" />
      <ChoiceSetting at={`${at}/type`} label="Kind" fallback="" options={AGGREGATORS} />
      {textAt(spec, `${at}/type`) !== "count" && (
        <TextSetting at={`${at}/${input}`} label="Of" suggestions={fields} />
      )}
      <RemoveButton what={`metric ${number + 1}`} onClick={() => edit({ [at]: undefined })} />
    </fieldset>
  );
}

export function SchemaStep(): JSX.Element {
  const { spec } = useDraft();
  const computed = listAt(spec, "transformSpec/transforms")
    .map(nameOf)
    .filter((name) => name !== "__time");
  const fields = [...new Set([...useFields(), ...computed])];
  const metrics = listAt(spec, "metricsSpec");
  // Without a count, nothing would tell how many events a row stands for.
  const count = { type: "count", name: fields.includes("count") ? "event_count" : "count" };
  const setRollup = (rollup: boolean): void =>
    edit({
      "granularitySpec/rollup": rollup,
      ...(rollup && metrics.length === 0 && { metricsSpec: [count] }),
    });
  const added = { type: "doubleSum", name: `metric_${metrics.length + 1}`, fieldName: fields.at(-1) };
  return (
    <>
      <CheckField
        label="Roll up"
        hint="Events of equal time and dimensions become one row, which holds their metrics. Single events are then gone."
        value={flagAt(spec, "granularitySpec/rollup", true)}
        onChange={setRollup}
      />
      <ChoiceSetting
        at="granularitySpec/queryGranularity"
        label="Cut times down to"
        fallback="none"
        options={GRANULARITIES}
      />
      <Dimensions fields={fields} />
      <h3>Metrics</h3>
      {metrics.map((_, number) => (
        <Metric key={number} number={number} fields={fields} />
      ))}
      <button type="button" onClick={() => edit({ metricsSpec: [...metrics, added] })}>
        Add a metric
      </button>
    </>
  );
}
