import { type JSX, type ReactNode, useState } from "react";

import { FormDialog } from "../../../ui/Dialog";
import { TextField } from "../../../ui/fields";
import { ALL_TIME, intervalOf } from "../intervals";
import { useSpan } from "./IntervalFilter";

interface IntervalActionProps {
  verb: string;
  name: string;
  isDestructive?: boolean;
  run: (interval: string) => Promise<unknown>;
  /** What will happen, and any further fields. */
  children: ReactNode;
}

/** Asks for the time to which a change applies, and offers the time that is on view. */
export function IntervalAction({
  verb,
  name,
  isDestructive,
  run,
  children,
}: IntervalActionProps): JSX.Element {
  const span = useSpan();
  const [interval, setInterval] = useState<string>();
  return (
    <>
      <button
        type="button"
        className={isDestructive ? "quiet-danger" : undefined}
        onClick={() => setInterval(span ? intervalOf(span) : "")}
      >
        {verb}…
      </button>
      {interval !== undefined && (
        <FormDialog
          title={`${verb}: segments of ${name}, from ${interval.trim() ? "an interval" : "all time"}?`}
          verb={verb}
          isDestructive={isDestructive}
          run={() => run(interval.trim() || ALL_TIME)}
          onClose={() => setInterval(undefined)}
        >
          <TextField
            label="Interval"
            hint="In UTC, such as 2024-01-01/2024-02-01. Empty means all time."
            placeholder="All time"
            value={interval}
            onChange={setInterval}
          />
          {children}
        </FormDialog>
      )}
    </>
  );
}
