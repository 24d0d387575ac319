import { type JSX, useState } from "react";

import { useJson } from "../../api/hooks";
import { call, path } from "../../api/http";
import { type JsonObject, writeJson } from "../../api/json";
import { CodeEditor, JSON_LANGUAGE } from "../../ui/CodeEditor";
import { ActionButton, FormDialog } from "../../ui/Dialog";
import { SelectField, TextField } from "../../ui/fields";
import { formatValue } from "../../ui/format";
import { Card } from "../../ui/Page";
import { Loaded } from "../../ui/states";
import { Table, type TableColumn } from "../../ui/Table";
import { RULE_KINDS, type RuleKind } from "./ruleKinds";

type Entries = Record<string, JsonObject>;

interface RuleDialogProps {
  kind: RuleKind;
  entries: Entries;
  /** Absent for a new one. */
  name?: string;
  onClose: () => void;
}

function RuleDialog({ kind, entries, name, onClose }: RuleDialogProps): JSX.Element {
  const [typedName, setName] = useState(name ?? kind.names?.[0] ?? "");
  const [text, setText] = useState(writeJson(name === undefined ? kind.example : entries[name], 2));
  const save = async (): Promise<void> => {
    const chosen = typedName.trim();
    if (name === undefined && Object.hasOwn(entries, chosen)) {
      throw new Error(
        `There is already a ${kind.noun} named ${chosen}. Edit that one, or choose another name.`,
      );
    }
    await call(path`/henge/v1/policy/${kind.kind}/${chosen}`, { method: "PUT", body: text });
  };
  const nameField = kind.names ? (
    <SelectField label="Name" options={kind.names} value={typedName} onChange={setName} />
  ) : (
    <TextField label="Name" required value={typedName} onChange={setName} />
  );
  return (
    <FormDialog
      title={name === undefined ? `New ${kind.noun}` : `Edit ${name}`}
      verb="Save"
      run={save}
      onClose={onClose}
    >
      <p className="muted">{kind.purpose}</p>
      {name === undefined && nameField}
      <CodeEditor label="Rule as JSON" value={text} onChange={setText} extensions={JSON_LANGUAGE} />
    </FormDialog>
  );
}

function RulesOfKind({ kind, entries }: { kind: RuleKind; entries: Entries }): JSX.Element {
  const [edited, setEdited] = useState<{ name?: string }>();
  const columns: TableColumn<[string, JsonObject]>[] = [
    { title: "Name", cell: ([name]) => name },
    {
      title: "Settings",
      cell: ([, entry]) => (
        <pre>
          {Object.entries(entry)
            .map(([key, value]) => `${key}: ${formatValue(value)}`)
            .join("\n")}
        </pre>
      ),
    },
    {
      title: "Actions",
      isNumeric: true,
      cell: ([name]) => (
        <div className="row end">
          <button type="button" aria-label={`Edit ${name}`} onClick={() => setEdited({ name })}>
            Edit
          </button>
          <ActionButton
            verb="Delete"
            subject={name}
            isDestructive
            warning={`This ${kind.noun} ends at once, on every node.`}
            run={() => call(path`/henge/v1/policy/${kind.kind}/${name}`, { method: "DELETE" })}
          />
        </div>
      ),
    },
  ];
  return (
    <Card
      title={kind.title}
      actions={
        <button type="button" onClick={() => setEdited({})}>
          New {kind.noun}
        </button>
      }
    >
      <Table
        label={kind.title}
        columns={columns}
        rows={Object.entries(entries)}
        keyOf={([name]) => name}
        empty={<p className="muted">None yet. {kind.purpose}</p>}
      />
      {edited && (
        <RuleDialog kind={kind} entries={entries} name={edited.name} onClose={() => setEdited(undefined)} />
      )}
    </Card>
  );
}

export function Rules(): JSX.Element {
  return (
    <Loaded query={useJson<Partial<Record<string, Entries>>>("/henge/v1/policy")} what="the rules">
      {(policy) =>
        RULE_KINDS.map((kind) => (
          <RulesOfKind key={kind.kind} kind={kind} entries={policy[kind.kind] ?? {}} />
        ))
      }
    </Loaded>
  );
}
