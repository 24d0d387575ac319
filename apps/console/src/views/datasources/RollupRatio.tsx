import type { JSX } from "react";

import { useRatio, useRollup } from "./rollup";
import type { Totals } from "./totals";

const UNKNOWN = <span className="muted">unknown</span>;
const PENDING = <span className="muted">…</span>;

function Measured({ totals, counter }: { totals: Totals; counter: string }): JSX.Element {
  const ratio = useRatio(totals, counter);
  if (ratio.data !== undefined) {
    return ratio.data === null ? UNKNOWN : <>{ratio.data.toFixed(2)}×</>;
  }
  return ratio.isFetching ? (
    PENDING
  ) : (
    <button
      type="button"
      aria-label={`Measure the rollup of ${totals.name}`}
      title={ratio.error?.message}
      onClick={() => void ratio.refetch()}
    >
      {ratio.error ? "Try again" : "Measure"}
    </button>
  );
}

/** `counter` is the user's choice of the metric that counts events. */
export function RollupRatio({ totals, counter }: { totals: Totals; counter?: string }): JSX.Element {
  const rollup = useRollup(totals);
  if (totals.rows === 0) {
    return <span className="muted">–</span>;
  }
  if (!rollup.data) {
    return rollup.error ? UNKNOWN : PENDING;
  }
  if (rollup.data.isOn === false) {
    return <span className="muted">no rollup</span>;
  }
  const chosen = counter ?? rollup.data.counter;
  return chosen === undefined ? UNKNOWN : <Measured totals={totals} counter={chosen} />;
}
