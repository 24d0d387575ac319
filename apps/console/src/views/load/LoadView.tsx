// The wizard's frame: its steps, each with a URL, and the way from one to the next.
import "./load.css";

import { useMutation } from "@tanstack/react-query";
import type { JSX } from "react";
import { Link, useLocation } from "wouter";

import { useSession } from "../../api/session";
import { navigate } from "../../shell/location";
import { NoSuchPage } from "../../shell/NoSuchPage";
import { ActionButton } from "../../ui/Dialog";
import { Card, Page } from "../../ui/Page";
import { Empty, Loading, Problem } from "../../ui/states";
import { Tabs } from "../../ui/Tabs";
import { Doubts } from "./Doubts";
import { isConnected, startOver, useDraft } from "./draft";
import { Preview } from "./Preview";
import { connect, followFormat, startByHand } from "./proposal";
import type { Stage } from "./sample";
import { lackOf } from "./sources";
import { ConnectStep } from "./steps/ConnectStep";
import { ParseStep } from "./steps/ParseStep";
import { PartitionStep } from "./steps/PartitionStep";
import { PublishStep } from "./steps/PublishStep";
import { SchemaStep } from "./steps/SchemaStep";
import { SpecStep } from "./steps/SpecStep";
import { TimeStep } from "./steps/TimeStep";
import { TransformStep } from "./steps/TransformStep";
import { TuneStep } from "./steps/TuneStep";
import { Submit } from "./Submit";

interface Step {
  href: string;
  title: string;
  Form: (props: { onConnect: () => void }) => JSX.Element;
  stage: Stage;
  /** The start of the settings whose doubts it shows. */
  doubts?: string;
  canSubmit?: boolean;
}

const STEPS: Step[] = [
  { href: "/load", title: "Connect", Form: ConnectStep, stage: "lines" },
  { href: "/load/parse", title: "Parse data", Form: ParseStep, stage: "fields", doubts: "inputFormat" },
  { href: "/load/time", title: "Parse time", Form: TimeStep, stage: "time", doubts: "timestampSpec" },
  { href: "/load/transform", title: "Transform and filter", Form: TransformStep, stage: "transformed" },
  {
    href: "/load/schema",
    title: "Schema and rollup",
    Form: SchemaStep,
    stage: "stored",
    doubts: "dimensionsSpec",
  },
  { href: "/load/partition", title: "Partition", Form: PartitionStep, stage: "stored" },
  { href: "/load/tune", title: "Tune", Form: TuneStep, stage: "stored", doubts: "tuningConfig" },
  {
    href: "/load/publish",
    title: "Publish",
    Form: PublishStep,
    stage: "stored",
    doubts: "",
    canSubmit: true,
  },
  {
    href: "/load/spec",
    title: "JSON spec",
    Form: SpecStep,
    stage: "stored",
    doubts: "timestampSpec.format",
    canSubmit: true,
  },
];
const TABS = STEPS.map(({ href, title }) => [href, title] as const);

function Wizard({ step, at }: { step: Step; at: number }): JSX.Element {
  const draft = useDraft();
  const lack = lackOf(draft.spec, draft.files);
  const [previous, next] = [STEPS[at - 1], STEPS[at + 1]];
  const reading = useMutation({ mutationFn: (read: () => Promise<void>) => read() });
  const onConnect = (): void => reading.mutate(connect);
  const goOn = (href: string): void => {
    const read = !lack && !isConnected(draft) ? connect : step.Form === ParseStep ? followFormat : undefined;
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
      <div className={step.Form === SpecStep ? "load-step even" : "load-step"}>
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
              title={
                reading.error
                  ? "Henge could not work out how to read this."
                  : "The input has not been read yet."
              }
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
          <button
            type="button"
            className={step.canSubmit ? undefined : "primary"}
            disabled={reading.isPending || (at === 0 && Boolean(lack))}
            onClick={() => goOn(next.href)}
          >
            Next: {next.title}
          </button>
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
