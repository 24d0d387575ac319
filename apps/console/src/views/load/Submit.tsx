// Starts the task or the supervisor, after asking if that would replace something.
import { useMutation } from "@tanstack/react-query";
import { type JSX, useEffect, useRef, useState } from "react";

import { call, path } from "../../api/http";
import type { JsonObject } from "../../api/json";
import { INDEXER } from "../../api/routes";
import { useSession } from "../../api/session";
import { navigate } from "../../shell/location";
import { Button } from "../../ui/Button";
import { Dialog, ProblemDialog } from "../../ui/Dialog";
import { formatBytes } from "../../ui/format";
import { mustChooseTimeFormat } from "./Doubts";
import { type Draft, startOver, useDraft } from "./draft";
import { upload } from "./files";
import { isOutdated } from "./proposal";
import { lackOf, sourceOf } from "./sources";
import { isStream, listAt, modeOf, textAt } from "./spec";
import { faultIn } from "./steps/SpecStep";

const SUPERVISORS = `${INDEXER}/supervisor`;

function obstacleIn(draft: Draft): string | undefined {
  if (draft.typed !== undefined && faultIn(draft.typed)) {
    return "Correct the JSON spec first.";
  }
  if (mustChooseTimeFormat(draft)) {
    return "Choose the format of the times first.";
  }
  return (
    lackOf(draft.spec, draft.files) ??
    (isOutdated(draft) ? "This input has not been read. Press Next under Connect." : undefined)
  );
}

/** A token that may not read the datasource cannot see its supervisor. */
async function warningFor(spec: JsonObject, mayRead: boolean): Promise<string | undefined> {
  const name = textAt(spec, "dataSource");
  if (isStream(spec)) {
    const id = typeof spec.id === "string" ? spec.id : name;
    const exists = (await call<string[]>(SUPERVISORS)).includes(id);
    return exists || !mayRead
      ? `The supervisor ${id} ${exists ? "exists" : "may exist"}. This spec takes the place of its own, and reading goes on from its stored offsets.`
      : undefined;
  }
  if (!name) {
    return "This task may replace or remove stored rows. That cannot be undone.";
  }
  const intervals = listAt(spec, "granularitySpec/intervals").filter((each) => typeof each === "string");
  const lost = {
    append: undefined,
    chunks: "in each time chunk that this load has rows for",
    intervals: `in ${intervals.join(", ")}`,
    all: "at any time",
  }[modeOf(spec)];
  return lost && `All rows that ${name} has ${lost} will be replaced. That cannot be undone.`;
}

export function Submit(): JSX.Element {
  const draft = useDraft();
  const { spec, files } = draft;
  const mayRead = useSession().may("read", textAt(spec, "dataSource"));
  const isUpload = sourceOf(spec) === "upload";
  const [warning, setWarning] = useState<string>();
  const [share, setShare] = useState(0);
  const stopper = useRef<AbortController>(null);
  useEffect(() => () => stopper.current?.abort(), []);

  const start = async (signal: AbortSignal): Promise<string> => {
    if (isStream(spec)) {
      const { id } = await call<{ id: string }>(SUPERVISORS, { body: spec });
      return path`/ingestion/supervisors/${id}`;
    }
    const task = isUpload
      ? await upload(spec, files, signal, setShare)
      : (await call<{ task: string }>(`${INDEXER}/task`, { body: spec })).task;
    return path`/ingestion/tasks/${task}`;
  };
  const submit = useMutation({
    mutationFn: async (isConfirmed: boolean) => {
      const { signal } = (stopper.current = new AbortController());
      const question = isConfirmed ? undefined : await warningFor(spec, mayRead);
      setWarning(question);
      setShare(0);
      if (!question) {
        navigate(await start(signal));
        startOver();
      }
    },
  });
  const isUploading = submit.isPending && isUpload;
  useEffect(() => {
    const ask = (event: Event): void => event.preventDefault();
    if (isUploading) {
      addEventListener("beforeunload", ask);
    }
    return () => removeEventListener("beforeunload", ask);
  }, [isUploading]);

  const cancel = (): void => {
    // Once all is sent, the task starts whether or not the answer is awaited.
    if (share < 1) {
      stopper.current?.abort();
      submit.reset();
    }
  };
  const obstacle = obstacleIn(draft);
  const bytes = files.reduce((sum, { size }) => sum + size, 0);
  return (
    <>
      {obstacle && <span className="muted">{obstacle}</span>}
      <Button
        type="button"
        className="primary"
        disabled={Boolean(obstacle) || submit.isPending}
        onClick={() => submit.mutate(false)}
      >
        {isStream(spec) ? "Start the stream" : "Start the load"}
      </Button>
      {warning && (
        <Dialog
          title={isStream(spec) ? "Replace the supervisor?" : "Replace stored rows?"}
          onClose={() => setWarning(undefined)}
        >
          <p>{warning}</p>
          <div className="row end">
            <button type="button" onClick={() => setWarning(undefined)}>
              Cancel
            </button>
            <Button
              type="button"
              className="danger"
              disabled={submit.isPending}
              onClick={() => submit.mutate(true)}
            >
              Replace
            </Button>
          </div>
        </Dialog>
      )}
      {isUploading && !warning && (
        <Dialog title="Uploading" onClose={cancel}>
          <progress className="load-progress" aria-label="Upload" value={share} />
          <div className="heading">
            <p>
              {formatBytes(share * bytes)} of {formatBytes(bytes)} sent. Keep this page open.
            </p>
            <Button type="button" disabled={share === 1} onClick={cancel}>
              Cancel
            </Button>
          </div>
        </Dialog>
      )}
      {submit.error && <ProblemDialog title="Could not start" error={submit.error} onClose={submit.reset} />}
    </>
  );
}
