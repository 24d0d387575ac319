import type { JSX, ReactNode } from "react";

import { type Json, writeJson } from "../../api/json";
import { CodeEditor, JSON_LANGUAGE } from "../../ui/CodeEditor";
import { Card } from "../../ui/Page";

export function SpecCard({ spec, action }: { spec: Json; action?: ReactNode }): JSX.Element {
  return (
    <Card
      title="Spec"
      actions={
        <>
          <small>Secrets are masked</small>
          {action}
        </>
      }
    >
      <CodeEditor label="Spec as JSON" value={writeJson(spec, 2)} extensions={JSON_LANGUAGE} />
    </Card>
  );
}
