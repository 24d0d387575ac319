// The wizard's frame: its steps, each with a URL, and the way from one to the next.
import "./load.css";

import { useMutation } from "@tanstack/react-query";
import { type JSX, useEffect, useRef } from "react";
import { Link, useLocation } from "wouter";

import { useSession } from "../../api/session";
import { navigate } from "../../shell/location";
import { NoSuchPage } from "../../shell/NoSuchPage";
import { Button } from "../../ui/Button";
import { ActionButton } from "../../ui/Dialog";
import { Card, Page } from "../../ui/Page";
import { Empty, Loading, Problem } from "../../ui/states";
import { Tabs } from "../../ui/Tabs";
import { Doubts } from "./Doubts";
import { isConnected, startOver, useDraft } from "./draft";
import { Preview } from "./Preview";
import { connect, followFormat, startByHand } from "./proposal";
import { lackOf } from "./sources";
import { type Step, STEPS } from "./steps/steps";
import { Submit } from "./Submit";

const TABS = STEPS.map(({ href, title }) => [href, title] as const);

function Wizard({ step, at }: { step: Step; at: number }): JSX.Element {
  const draft = useDraft();
  const lack = lackOf(draft.spec, draft.files);
  const [previous, next] = [STEPS[at - 1], STEPS[at + 1]];
  const reading = useMutation({ mutationFn: (read: () => Promise<void>) => read() });
  const start = useRef<HTMLDivElement>(null);
  useEffect(() => {
    // The button that led here is gone, and the keyboard goes on at the form.
    if (document.activeElement === document.body) {
      start.current?.focus({ preventScroll: true });
    }
  }, []);
  const onConnect = (): void => reading.mutate(connect);
  const goOn = (href: string): void => {
    const read = !lack && !isConnected(draft) ? connect : step.stage === "fields" ? followFormat : undefined;
    if (read) {
      reading.mutate(read, { onSuccess: () => navigate(href) });
    } else {
      navigate(href);
    }
  };
  const byHand = (): void => {
    startByHand();
    navigate("/load/parse");
  };
  return (
    <>
      {draft.loss && (
        <p className="notice" role="note">
          {draft.loss} Your other settings are kept.
        </p>
      )}
      {reading.error && <Problem error={reading.error} />}
      {step.doubts !== undefined && <Doubts about={step.doubts} />}
      <div className={step.href === "/load/spec" ? "load-step even" : "load-step"} ref={start} tabIndex={-1}>
        <Card title={step.title}>
          <step.Form onConnect={onConnect} />
        </Card>
        <Preview stage={step.stage}>
          {reading.isPending ? (
            <Loading what="a sample" />
          ) : lack ? (
            <Empty title="There is nothing to show yet.">
              {at > 0 && (
                <>
                  Go to <Link href="/load">Connect</Link>.{" "}
                </>
              )}
              {lack}
            </Empty>
          ) : (
            <Empty
              title={reading.error ? "The input could not be read." : "The input has not been read yet."}
            >
              <div className="row load-choices">
                <button type="button" onClick={onConnect}>
                  Read a sample
                </button>
                {reading.error && (
                  <button type="button" onClick={byHand}>
                    Set the format by hand
                  </button>
                )}
              </div>
            </Empty>
          )}
        </Preview>
      </div>
      <footer className="row end load-footer">
        {previous && (
          <Link className="button" href={previous.href}>
            Back
          </Link>
        )}
        {next && (
          <Button
            type="button"
            className={step.canSubmit ? undefined : "primary"}
            disabled={reading.isPending || (at === 0 && Boolean(lack))}
            onClick={() => goOn(next.href)}
          >
            Next: {next.title}
          </Button>
        )}
        {step.canSubmit && <Submit />}
      </footer>
    </>
  );
}

export function LoadView(): JSX.Element {
  const [location] = useLocation();
  const mayWrite = useSession().may("write");
  const step = STEPS.find(({ href }) => href === location);
  if (!step) {
    return <NoSuchPage />;
  }
  if (!mayWrite) {
    return (
      <Page title="Load data">
        <Empty title="Your token may not load data.">
          Ask an admin for the right to write to a datasource.
        </Empty>
      </Page>
    );
  }
  const clear = (): Promise<void> => {
    startOver();
    navigate("/load");
    return Promise.resolve();
  };
  const actions = (
    <ActionButton
      verb="Discard"
      subject="these settings"
      warning="The input and all settings of this load are forgotten. Stored data stays."
      run={clear}
      isDestructive
    />
  );
  return (
    <Page title="Load data" actions={actions}>
      <Tabs label="Steps" tabs={TABS} current={location} />
      <Wizard key={location} step={step} at={STEPS.indexOf(step)} />
    </Page>
  );
}
