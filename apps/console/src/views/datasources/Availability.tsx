import type { JSX } from "react";

import { plural } from "../../ui/format";
import { Badge } from "../../ui/Page";
import type { Totals } from "./totals";

export function Availability({ totals }: { totals: Totals }): JSX.Element {
  if (totals.unserved > 0) {
    return <Badge tone="bad">{plural(totals.unserved, "segment")} not served</Badge>;
  }
  if (totals.start === null) {
    return <Badge tone="plain">{totals.hasStream ? "no rows in use" : "unused"}</Badge>;
  }
  return <Badge tone="good">{totals.segments === 0 ? "live rows only" : "available"}</Badge>;
}
