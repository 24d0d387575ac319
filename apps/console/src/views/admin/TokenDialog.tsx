import { type JSX, useState } from "react";

import { queryClient } from "../../api/hooks";
import { call, path } from "../../api/http";
import { type Privilege, type Right, useSession } from "../../api/session";
import { storeToken } from "../../api/token";
import { FormDialog } from "../../ui/Dialog";
import { CheckField, TextField } from "../../ui/fields";

export interface Token extends Partial<Record<Right | "privileges", string | string[] | null>> {
  expires?: string | number | null;
  comment?: string | null;
}

/** The node takes one name for a list of one. */
export function listOf(names: Token["read"]): string[] {
  return [names ?? []].flat();
}

const PRIVILEGES: [Privilege, string][] = [
  ["monitor", "Metrics, nodes, and the names and sizes of all datasources."],
  ["sources", "Any file, URL or broker that the nodes can reach."],
  ["javascript", "JavaScript parsers in specs."],
];
const RIGHTS: [Right, string, string][] = [
  ["read", "Read", "Datasources, with commas between them. team_* stands for all that begin so."],
  ["write", "Write", "Loading and pushing. It does not include reading."],
  ["admin", "Admin", "Both, and rules, compaction and deleting. With * it is the cluster's admin."],
];

interface TokenDialogProps {
  /** Absent for a new token. */
  name?: string;
  token: Token;
  onIssued: (secret: string) => void;
  onClose: () => void;
}

export function TokenDialog({ name, token, onIssued, onClose }: TokenDialogProps): JSX.Element {
  const { accessControl } = useSession().identity;
  const [form, setForm] = useState({
    name: name ?? "",
    read: listOf(token.read).join(", "),
    write: listOf(token.write).join(", "),
    admin: listOf(token.admin).join(", "),
    expires: String(token.expires ?? ""),
    comment: token.comment ?? "",
  });
  const [privileges, setPrivileges] = useState(listOf(token.privileges));
  const bound = (key: keyof typeof form): { value: string; onChange: (value: string) => void } => ({
    value: form[key],
    onChange: (value) => setForm({ ...form, [key]: value }),
  });

  const save = async (): Promise<void> => {
    const rights = RIGHTS.map(([right]): [Right, string[]] => [
      right,
      form[right]
        .split(",")
        .map((each) => each.trim())
        .filter(Boolean),
    ]);
    const body = {
      ...Object.fromEntries(rights),
      privileges,
      expires: form.expires.trim() || undefined,
      comment: form.comment || undefined,
    };
    const route = path`/henge/v1/policy/tokens/${form.name.trim()}`;
    if (name !== undefined) {
      await call(route, { method: "PUT", body });
      return;
    }
    const issued = await call<{ token: string }>(route, { body });
    if (!accessControl) {
      // A refresh that set out without the token would be refused, and sign its holder out.
      await queryClient.cancelQueries();
      storeToken(issued.token);
    }
    onIssued(issued.token);
  };

  return (
    <FormDialog
      title={name ? `Edit ${name}` : "New token"}
      verb={name ? "Save" : "Create"}
      run={save}
      onClose={onClose}
    >
      {!accessControl && (
        <p className="notice">This turns access control on. Every client will then need a token.</p>
      )}
      {name === undefined && <TextField label="Name" required {...bound("name")} />}
      {RIGHTS.map(([right, label, hint]) => (
        <TextField key={right} label={label} hint={hint} {...bound(right)} />
      ))}
      <fieldset>
        <legend>Privileges</legend>
        {PRIVILEGES.map(([privilege, hint]) => (
          <CheckField
            key={privilege}
            label={privilege}
            hint={hint}
            value={privileges.includes(privilege)}
            onChange={(has) =>
              setPrivileges(
                has ? [...privileges, privilege] : privileges.filter((each) => each !== privilege),
              )
            }
          />
        ))}
      </fieldset>
      <TextField
        label="Expires"
        hint="A date such as 2030-01-31, in UTC. Empty for never."
        {...bound("expires")}
      />
      <TextField label="Comment" {...bound("comment")} />
    </FormDialog>
  );
}
