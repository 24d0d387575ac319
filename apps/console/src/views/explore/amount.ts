import type { Json } from "../../api/json";
import { formatValue } from "../../ui/format";

const AMOUNT = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2 });
const FRACTION = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });

/** The value of a measure. A sum of nulls is null, and one of doubles may be NaN. */
export function formatAmount(amount: Json | undefined): string {
  if (typeof amount !== "number" && typeof amount !== "bigint") {
    return formatValue(amount);
  }
  return (Math.abs(Number(amount)) < 1 ? FRACTION : AMOUNT).format(amount);
}
