import { useMutation } from "@tanstack/react-query";
import { type JSX, type ReactNode, useEffect, useId, useRef, useState } from "react";

import { queryClient } from "../api/hooks";
import { Button } from "./Button";
import { Problem } from "./states";

interface DialogProps {
  title: string;
  onClose: () => void;
  children: ReactNode;
}

/** Is open for as long as it is rendered. The browser keeps the focus in it, and gives it back. */
export function Dialog({ title, onClose, children }: DialogProps): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useEffect(() => {
    const opener = document.activeElement;
    dialog.current?.showModal();
    return () => {
      if (opener instanceof HTMLElement) {
        opener.focus();
      }
    };
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby={heading} onClose={onClose}>
      <h2 id={heading}>{title}</h2>
      {children}
    </dialog>
  );
}

export function CloseRow({ onClose }: Pick<DialogProps, "onClose">): JSX.Element {
  return (
    <div className="row end">
      <button type="button" onClick={onClose}>
        Close
      </button>
    </div>
  );
}

export function ProblemDialog({
  title,
  error,
  onClose,
}: Omit<DialogProps, "children"> & { error: Error }): JSX.Element {
  return (
    <Dialog title={title} onClose={onClose}>
      <Problem error={error} />
      <CloseRow onClose={onClose} />
    </Dialog>
  );
}

interface Change {
  /** When it has worked, every view reads its data again. */
  run: () => Promise<unknown>;
  isDestructive?: boolean;
}

/** Stays open, with the cause, if the change is refused. */
export function FormDialog(props: DialogProps & Change & { verb: string }): JSX.Element {
  const change = useMutation({
    mutationFn: props.run,
    onSuccess: () => {
      void queryClient.invalidateQueries();
      props.onClose();
    },
  });
  return (
    <Dialog title={props.title} onClose={props.onClose}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          change.mutate();
        }}
      >
        {props.children}
        {change.error && <Problem error={change.error} />}
        <div className="row end">
          <button type="button" onClick={props.onClose}>
            Cancel
          </button>
          <Button className={props.isDestructive ? "danger" : "primary"} disabled={change.isPending}>
            {props.verb}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

interface ActionProps extends Change {
  verb: string;
  /** What it is done to. */
  subject: string;
  /** What will happen. With it, the button asks first. */
  warning?: ReactNode;
}

export function ActionButton({ verb, subject, warning, run, isDestructive }: ActionProps): JSX.Element {
  const [isAsking, setAsking] = useState(false);
  const change = useMutation({ mutationFn: run, onSuccess: () => queryClient.invalidateQueries() });
  const title = `${verb} ${subject}`;
  return (
    <>
      <Button
        type="button"
        aria-label={title}
        className={isDestructive ? "quiet-danger" : undefined}
        disabled={change.isPending}
        onClick={() => (warning ? setAsking(true) : change.mutate())}
      >
        {verb}
      </Button>
      {isAsking && (
        <FormDialog
          title={`${title}?`}
          verb={verb}
          run={run}
          isDestructive={isDestructive}
          onClose={() => setAsking(false)}
        >
          <p>{warning}</p>
        </FormDialog>
      )}
      {change.error && (
        <ProblemDialog
          title={`Could not ${verb.toLowerCase()} ${subject}`}
          error={change.error}
          onClose={change.reset}
        />
      )}
    </>
  );
}
