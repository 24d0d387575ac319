import type { JSX } from "react";
import { Link } from "wouter";

import { Page } from "../../ui/Page";
import { Empty } from "../../ui/states";

export function Missing({ id, kind }: { id: string; kind: "supervisor" | "task" }): JSX.Element {
  return (
    <Page title={id}>
      <Empty title={`There is no such ${kind}.`}>
        Choose one of <Link href={kind === "task" ? "/ingestion/tasks" : "/ingestion"}>the {kind}s</Link>.
      </Empty>
    </Page>
  );
}
