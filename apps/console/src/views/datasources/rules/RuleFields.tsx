import type { JSX, ReactNode } from "react";

import { CheckField, SelectField, TextField } from "../../../ui/fields";
import type { Action, Draft, Reach } from "./rules";

const ACTIONS: [Action, string][] = [
  ["load", "Load"],
  ["drop", "Drop"],
  ["broadcast", "Broadcast"],
];
const REACHES: [Reach, string][] = [
  ["Forever", "Everything"],
  ["ByPeriod", "The latest period"],
  ["BeforeByPeriod", "Older than a period"],
  ["ByInterval", "An interval"],
];

interface FieldsProps {
  draft: Draft;
  /** The id of a datalist with the cluster's tiers. */
  tierList: string;
  onChange: (changes: Partial<Draft>) => void;
}

function TierFields({ draft: { tiers }, tierList, onChange }: FieldsProps): ReactNode {
  return tiers.map((tier, at) => (
    <div className="row fields" key={at}>
      <TextField
        label="Tier"
        list={tierList}
        required
        value={tier.name}
        onChange={(name) => onChange({ tiers: tiers.with(at, { ...tier, name }) })}
      />
      <TextField
        label="Replicas"
        type="number"
        min={0}
        required
        value={tier.replicas}
        onChange={(replicas) => onChange({ tiers: tiers.with(at, { ...tier, replicas }) })}
      />
      {tiers.length > 1 && (
        <button type="button" onClick={() => onChange({ tiers: tiers.toSpliced(at, 1) })}>
          Remove the tier
        </button>
      )}
      {at === tiers.length - 1 && (
        <button type="button" onClick={() => onChange({ tiers: [...tiers, { name: "", replicas: "1" }] })}>
          Add a tier
        </button>
      )}
    </div>
  ));
}

export function RuleFields(props: FieldsProps): JSX.Element {
  const { draft, onChange } = props;
  const fits = (action: Action, reach: Reach): boolean => action === "drop" || reach !== "BeforeByPeriod";
  return (
    <>
      <div className="row fields">
        <SelectField
          label="Action"
          options={ACTIONS}
          value={draft.action}
          onChange={(action) =>
            onChange({ action, reach: fits(action, draft.reach) ? draft.reach : "ByPeriod" })
          }
        />
        <SelectField
          label="Applies to"
          options={REACHES.filter(([reach]) => fits(draft.action, reach))}
          value={draft.reach}
          onChange={(reach) => onChange({ reach })}
        />
        {draft.reach.endsWith("ByPeriod") && (
          <TextField
            label="Period, such as P7D or P1Y"
            required
            value={draft.period}
            onChange={(period) => onChange({ period })}
          />
        )}
        {draft.reach === "ByPeriod" && (
          <CheckField
            label="And the future"
            value={draft.includeFuture}
            onChange={(includeFuture) => onChange({ includeFuture })}
          />
        )}
        {draft.reach === "ByInterval" && (
          <TextField
            label="Interval (UTC)"
            className="interval"
            placeholder="2024-01-01/2024-02-01"
            required
            value={draft.interval}
            onChange={(interval) => onChange({ interval })}
          />
        )}
      </div>
      {draft.action === "load" && <TierFields {...props} />}
    </>
  );
}
