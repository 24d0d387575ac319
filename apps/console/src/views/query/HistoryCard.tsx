import type { JSX } from "react";

import { ActionButton } from "../../ui/Dialog";
import { formatTime } from "../../ui/format";
import { Card } from "../../ui/Page";
import type { History } from "./memory";

export function HistoryCard({
  history,
  open,
}: {
  history: History;
  open: (text: string) => void;
}): JSX.Element {
  const { entries, clear } = history;
  const clearing = (
    <ActionButton
      verb="Clear"
      subject="the history"
      warning="This browser forgets the statements that you have run."
      run={() => Promise.resolve().then(clear)}
      isDestructive
    />
  );
  return (
    <Card title="History" actions={entries.length > 0 && clearing}>
      {entries.length === 0 && (
        <p className="muted">What you run is listed here, and kept in this browser.</p>
      )}
      <div className="side-list entries past">
        {entries.map(({ text, time }) => (
          <button key={text} type="button" onClick={() => open(text)}>
            <code>{text.slice(0, 200)}</code> <small>{formatTime(time)}</small>
          </button>
        ))}
      </div>
    </Card>
  );
}
