import type { JSX } from "react";

import { Badge } from "../../../ui/Page";
import { describe, type Draft, reachable } from "./rules";

/** `earlier` are the rules that are tested before these. */
export function RuleList({ rules, earlier = [] }: { rules: Draft[]; earlier?: Draft[] }): JSX.Element {
  const reached = reachable([...earlier, ...rules]).length - earlier.length;
  return (
    <ol className="rule-list" start={earlier.length + 1}>
      {rules.map((rule, at) => (
        <li key={at}>
          {describe(rule)} {at >= reached && <Badge tone="plain">never reached</Badge>}
        </li>
      ))}
    </ol>
  );
}
