import { type JSX, useState } from "react";

import { useJson } from "../../api/hooks";
import { call, path } from "../../api/http";
import { useSession } from "../../api/session";
import { ActionButton, Dialog } from "../../ui/Dialog";
import { TextField } from "../../ui/fields";
import { formatTime } from "../../ui/format";
import { Card } from "../../ui/Page";
import { Empty, Loaded } from "../../ui/states";
import { Table, type TableColumn } from "../../ui/Table";
import { listOf, type Token, TokenDialog } from "./TokenDialog";

type Named = [name: string, token: Token];

function SecretDialog({ secret, onClose }: { secret: string; onClose: () => void }): JSX.Element {
  return (
    <Dialog title="Copy the token now" onClose={onClose}>
      <TextField
        label="Token"
        hint="Henge keeps only its hash, so it cannot be shown again."
        readOnly
        value={secret}
        onChange={() => undefined}
        onFocus={(event) => event.target.select()}
      />
      <div className="row end">
        <button type="button" className="primary" onClick={onClose}>
          Done
        </button>
      </div>
    </Dialog>
  );
}

export function Tokens(): JSX.Element {
  const { identity } = useSession();
  const tokens = useJson<Record<string, Token>>("/henge/v1/policy/tokens");
  const [edited, setEdited] = useState<{ name?: string; token: Token }>();
  const [secret, setSecret] = useState<string>();
  const actionsOf = ([name, token]: Named): JSX.Element => (
    <div className="row end">
      <button type="button" aria-label={`Edit ${name}`} onClick={() => setEdited({ name, token })}>
        Edit
      </button>
      {name !== identity.name && (
        <ActionButton
          verb="Revoke"
          subject={name}
          isDestructive
          warning="Whoever holds this token is refused at once, on every node. It cannot be brought back."
          run={() => call(path`/henge/v1/policy/tokens/${name}`, { method: "DELETE" })}
        />
      )}
    </div>
  );
  const columns: TableColumn<Named>[] = [
    { title: "Name", cell: ([name]) => name, sortBy: ([name]) => name },
    { title: "Read", cell: ([, token]) => listOf(token.read).join(", ") },
    { title: "Write", cell: ([, token]) => listOf(token.write).join(", ") },
    { title: "Admin", cell: ([, token]) => listOf(token.admin).join(", ") },
    { title: "Privileges", cell: ([, token]) => listOf(token.privileges).join(", ") },
    { title: "Expires (UTC)", cell: ([, { expires }]) => (expires ? formatTime(expires) : "never") },
    { title: "Comment", cell: ([, token]) => token.comment },
    { title: "Actions", cell: actionsOf, isNumeric: true },
  ];
  const empty = identity.accessControl ? (
    <Empty title="The cluster has no token.">Make one for each person and program.</Empty>
  ) : (
    <Empty title="Access control is off: whoever reaches this port may do anything.">
      The first token turns it on for the whole cluster. It must be an admin's, and you will be signed in with
      it.
    </Empty>
  );
  const add = (
    <button
      type="button"
      className="primary"
      onClick={() => setEdited({ token: identity.accessControl ? {} : { admin: ["*"] } })}
    >
      New token
    </button>
  );
  return (
    <Card title="Tokens" actions={add}>
      <Loaded query={tokens} what="the tokens">
        {(all) => (
          <Table
            label="Tokens"
            columns={columns}
            rows={Object.entries(all)}
            keyOf={([name]) => name}
            empty={empty}
          />
        )}
      </Loaded>
      {edited && <TokenDialog {...edited} onIssued={setSecret} onClose={() => setEdited(undefined)} />}
      {secret && <SecretDialog secret={secret} onClose={() => setSecret(undefined)} />}
    </Card>
  );
}
