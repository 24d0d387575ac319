import "./actors.css";

import type { JSX } from "react";

import { useJson } from "../../api/hooks";
import { path } from "../../api/http";
import { useSession } from "../../api/session";
import { useParameters } from "../../shell/location";
import { SelectField } from "../../ui/fields";
import { Badge, Card } from "../../ui/Page";
import { Empty, Loaded } from "../../ui/states";
import { Table } from "../../ui/Table";
import { useNodes } from "./nodes";

interface Actor {
  number: number;
  parent: number | null;
  kind: string;
  label: string;
  mailbox: number;
}

const LIVE = { refetchInterval: 1000 };

function Branches({ actors, parent }: { actors: Actor[]; parent: number | null }): JSX.Element | null {
  const [parameters, change] = useParameters();
  const children = actors.filter((actor) => actor.parent === parent);
  return children.length === 0 ? null : (
    <ul>
      {children.map(({ number, kind, label, mailbox }) => (
        <li key={number}>
          <button
            type="button"
            aria-pressed={parameters.get("actor") === String(number)}
            onClick={() => change({ actor: String(number) }, { replace: true })}
          >
            {kind} <span className="muted">{label}</span>
          </button>
          {mailbox > 0 && <Badge tone="busy">{mailbox} waiting</Badge>}
          <Branches actors={actors} parent={number} />
        </li>
      ))}
    </ul>
  );
}

function ActorStatus({ node, actor }: { node: string; actor: string }): JSX.Element {
  const status = useJson<Record<string, string>>(path`/henge/v1/nodes/${node}/actors/${actor}`, LIVE);
  return (
    <Loaded query={status} what="the actor's status">
      {(figures) => (
        <Table
          label="Status"
          columns={[
            { title: "Figure", cell: ([name]) => name },
            { title: "Value", cell: ([, value]) => value },
          ]}
          rows={Object.entries(figures)}
          empty={<Empty title="This actor reports nothing.">Choose another.</Empty>}
        />
      )}
    </Loaded>
  );
}

function ActorsOfNode({ node }: { node: string }): JSX.Element {
  const actors = useJson<Actor[]>(path`/henge/v1/nodes/${node}/actors`, LIVE);
  const actor = useParameters()[0].get("actor");
  const { isAdmin } = useSession();
  return (
    <div className="columns">
      <Card title="Actor tree">
        <Loaded query={actors} what="the actors">
          {(all) => (
            <div className="actors">
              <Branches actors={all} parent={null} />
            </div>
          )}
        </Loaded>
      </Card>
      <Card title="Status">
        {actor && isAdmin ? (
          <ActorStatus node={node} actor={actor} />
        ) : (
          <Empty title={isAdmin ? "Choose an actor." : "An actor's status is for admins."}>
            The tree follows the node each second, and marks the messages that wait in a mailbox.
          </Empty>
        )}
      </Card>
    </div>
  );
}

export function ActorTree(): JSX.Element {
  const [parameters, change] = useParameters();
  return (
    <Loaded query={useNodes()} what="the nodes">
      {(nodes) => {
        const name = parameters.get("node") ?? nodes[0]?.name ?? "";
        const node = nodes.find((each) => each.name === name);
        return (
          <>
            <div className="row">
              <SelectField
                label="Node"
                value={name}
                options={nodes.map((each) => each.name)}
                onChange={(chosen) => change({ node: chosen, actor: undefined })}
              />
            </div>
            {node ? (
              <ActorsOfNode node={node.id} />
            ) : (
              <Empty title="That node is not in contact.">Choose another.</Empty>
            )}
          </>
        );
      }}
    </Loaded>
  );
}
