import type { JSX } from "react";

import { Button } from "./Button";
import { formatCount } from "./format";

interface PagerProps {
  label: string;
  /** The place of the page's first row, from 0. */
  first: number;
  pageSize: number;
  total: number;
  onMove: (first: number) => void;
}

/** Nothing, if all rows fit on one page. */
export function Pager({ label, first, pageSize, total, onMove }: PagerProps): JSX.Element | null {
  const last = Math.min(first + pageSize, total);
  return total <= pageSize && first === 0 ? null : (
    <nav className="row pager" aria-label={`Pages of ${label}`}>
      <span className="muted">
        {formatCount(Math.min(first + 1, last))} to {formatCount(last)} of {formatCount(total)}
      </span>
      <Button type="button" disabled={first === 0} onClick={() => onMove(Math.max(first - pageSize, 0))}>
        Previous page
      </Button>
      <Button type="button" disabled={last === total} onClick={() => onMove(last)}>
        Next page
      </Button>
    </nav>
  );
}
