import type { JSX } from "react";
import { Link } from "wouter";

import { useJson } from "../../api/hooks";
import { useSession } from "../../api/session";
import { formatBytes } from "../../ui/format";
import { Badge, Card, Figures } from "../../ui/Page";
import { Loaded, Problem } from "../../ui/states";
import { useNodes } from "../cluster/nodes";

interface NodeStatus {
  version: string;
  memory: { usedMemory: number; maxMemory: number };
}

function NodeCount(): JSX.Element {
  return <Link href="/cluster">{useNodes().data?.length ?? "…"} in contact</Link>;
}

export function HealthCard(): JSX.Element {
  const maySeeNodes = useSession().has("monitor");
  const readiness = useJson<null>("/druid/broker/v1/readiness");
  const status = useJson<NodeStatus>("/status");
  const verdict = readiness.error ? (
    <Badge tone="bad">Not all data can be queried</Badge>
  ) : (
    readiness.isSuccess && <Badge tone="good">All data can be queried</Badge>
  );
  return (
    <Card title="Health" actions={verdict}>
      {readiness.error && !status.error && <Problem error={readiness.error} />}
      <Loaded query={status} what="the node's status">
        {({ version, memory }) => (
          <Figures
            figures={[
              ["Version", version.split("-henge-").at(-1)],
              [
                "Memory in use on this node",
                `${formatBytes(memory.usedMemory)} of ${formatBytes(memory.maxMemory)}`,
              ],
              ...(maySeeNodes ? [["Nodes", <NodeCount key="nodes" />] satisfies [string, JSX.Element]] : []),
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}
