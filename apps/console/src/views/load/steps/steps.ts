// The steps in their order.
import type { JSX } from "react";

import type { Stage } from "../sample";
import { ConnectStep } from "./ConnectStep";
import { ParseStep } from "./ParseStep";
import { PartitionStep } from "./PartitionStep";
import { PublishStep } from "./PublishStep";
import { SchemaStep } from "./SchemaStep";
import { SpecStep } from "./SpecStep";
import { TimeStep } from "./TimeStep";
import { TransformStep } from "./TransformStep";
import { TuneStep } from "./TuneStep";

export interface Step {
  href: string;
  title: string;
  Form: (props: { onConnect: () => void }) => JSX.Element;
  stage: Stage;
  /** The start of the settings whose doubts it shows. */
  doubts?: string;
  canSubmit?: boolean;
}

export const STEPS: Step[] = [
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
