import type { EditorView } from "@codemirror/view";
import { type RefObject, useEffect, useRef, useState } from "react";

import { execute, type Outcome } from "./execute";
import { placed, type Submission } from "./faults";
import { isLoad } from "./statement";

export type Run =
  | { state: "idle" | "cancelled" }
  | { state: "running"; canCancel: boolean }
  | { state: "failed"; error: Error }
  | { state: "done"; outcome: Outcome; millis: number };

interface Runner {
  run: Run;
  start: (submission: Submission, limit: number) => void;
  cancel: () => void;
}

/** One statement at a time. Leaving the view cancels it. */
export function useRun(editor: RefObject<EditorView | null>): Runner {
  const [run, setRun] = useState<Run>({ state: "idle" });
  const running = useRef<AbortController>(null);
  useEffect(() => () => running.current?.abort(), []);

  async function start(submission: Submission, limit: number): Promise<void> {
    const stopper = new AbortController();
    const began = performance.now();
    running.current = stopper;
    setRun({ state: "running", canCancel: !isLoad(submission.sent) });
    try {
      const outcome = await execute(submission.sent, limit, stopper.signal);
      setRun({ state: "done", outcome, millis: performance.now() - began });
      if ("answer" in outcome && outcome.answer.isCut) {
        stopper.abort();
      }
    } catch (error) {
      setRun(
        stopper.signal.aborted
          ? { state: "cancelled" }
          : { state: "failed", error: placed(error as Error, submission, editor.current) },
      );
    } finally {
      running.current = null;
    }
  }

  return {
    run,
    start: (submission, limit) => void (running.current ?? start(submission, limit)),
    cancel: () => running.current?.abort(),
  };
}
