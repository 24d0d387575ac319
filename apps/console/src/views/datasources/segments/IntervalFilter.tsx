import { type JSX, useState } from "react";

import { useParameters } from "../../../shell/location";
import { Button } from "../../../ui/Button";
import { TextField } from "../../../ui/fields";
import { type Span, spanIn } from "../intervals";

/** The time that the URL narrows a list to. */
export function useSpan(): Span | undefined {
  return spanIn(useParameters()[0].get("interval") ?? "");
}

function IntervalForm({ applied }: { applied: string }): JSX.Element {
  const change = useParameters()[1];
  const [draft, setDraft] = useState({ applied, text: applied });
  const text = draft.applied === applied ? draft.text : applied;
  const apply = (interval: string): void => {
    setDraft({ applied: interval, text: interval });
    change({ interval, first: undefined, after: undefined });
  };
  return (
    <form
      className="row fields"
      onSubmit={(event) => {
        event.preventDefault();
        apply(text.trim());
      }}
    >
      <TextField
        label="Interval (UTC)"
        className="interval"
        placeholder="2024-01-01/2024-02-01"
        value={text}
        onChange={(typed) => setDraft({ applied, text: typed })}
      />
      <button>Apply</button>
      <Button type="button" disabled={!applied} onClick={() => apply("")}>
        All time
      </Button>
    </form>
  );
}

export function IntervalFilter(): JSX.Element {
  const applied = useParameters()[0].get("interval") ?? "";
  return (
    <>
      <IntervalForm applied={applied} />
      {applied && !spanIn(applied) && (
        <p className="problem" role="alert">
          That is no interval, so all time is shown. Write a start and a later end, such as
          2024-01-01/2024-01-01T12:00.
        </p>
      )}
    </>
  );
}
