import { type JSX, useState } from "react";

import { useJson } from "../../api/hooks";
import { type JsonObject, writeJson } from "../../api/json";
import { useParameters } from "../../shell/location";
import { CloseRow, Dialog } from "../../ui/Dialog";
import { SelectField, TextField } from "../../ui/fields";
import { formatDuration, formatTime, formatValue } from "../../ui/format";
import { Badge, Card } from "../../ui/Page";
import { Empty, Loaded } from "../../ui/states";
import { Table, type TableColumn } from "../../ui/Table";

interface AuditRecord extends JsonObject {
  time: string;
  kind: string;
  caller: string;
  address: string;
  outcome: string;
  durationMs?: number;
  text?: string;
  method?: string;
  path?: string;
}

interface Listing {
  records: AuditRecord[];
  unanswered: { node: string; error: string }[];
}

const FILTERS = ["kind", "outcome", "caller", "datasource", "id", "interval"];
const KINDS = [["", "any"], "query", "change", "refusal"] as const;
const OUTCOMES = [
  ["", "any"],
  "success",
  "invalid",
  "unauthenticated",
  "forbidden",
  "throttled",
  "cancelled",
  "timeout",
  "unavailable",
  "failed",
] as const;
const LIMIT = 500;

function summaryOf(record: AuditRecord): string {
  const whole = record.path
    ? `${record.method ?? ""} ${record.path}`
    : (record.text ?? "").replace(/\s+/g, " ").trim();
  return whole.length > 90 ? `${whole.slice(0, 90)}…` : whole;
}

function RecordDialog({ record, onClose }: { record: AuditRecord; onClose: () => void }): JSX.Element {
  return (
    <Dialog title={`Audit record of ${formatTime(record.time)}`} onClose={onClose}>
      <Table
        label="Fields"
        columns={[
          { title: "Field", cell: ([name]) => name },
          {
            title: "Value",
            cell: ([, value]) => (
              <pre>{typeof value === "object" ? writeJson(value, 2) : formatValue(value)}</pre>
            ),
          },
        ]}
        rows={Object.entries(record)}
        empty={null}
      />
      <CloseRow onClose={onClose} />
    </Dialog>
  );
}

function Filters(): JSX.Element {
  const [parameters, change] = useParameters();
  const [typed, setTyped] = useState<Record<string, string>>({});
  const bound = (name: string): { value: string; onChange: (value: string) => void } => ({
    value: typed[name] ?? parameters.get(name) ?? "",
    onChange: (value) => setTyped({ ...typed, [name]: value }),
  });
  return (
    <form
      className="row fields"
      onSubmit={(event) => {
        event.preventDefault();
        change(Object.fromEntries(Object.entries(typed).map(([name, value]) => [name, value.trim()])));
        setTyped({});
      }}
    >
      <SelectField label="Kind" options={KINDS} {...bound("kind")} />
      <SelectField label="Outcome" options={OUTCOMES} {...bound("outcome")} />
      <TextField label="Caller" size={14} {...bound("caller")} />
      <TextField label="Datasource" size={14} {...bound("datasource")} />
      <TextField label="Query id" size={14} {...bound("id")} />
      <TextField label="Interval" placeholder="2030-01-31/P1D" size={16} {...bound("interval")} />
      <button className="primary">Search</button>
    </form>
  );
}

export function AuditLog(): JSX.Element {
  const [parameters] = useParameters();
  const [shown, setShown] = useState<AuditRecord>();
  const search = new URLSearchParams([...parameters].filter(([name]) => FILTERS.includes(name)));
  search.set("limit", String(LIMIT));
  // A search reads every node's files, and rows that moved would be hard to read.
  const listing = useJson<Listing>(`/henge/v1/audit?${search.toString().replaceAll("+", "%20")}`, {
    refetchInterval: false,
  });
  const columns: TableColumn<AuditRecord>[] = [
    { title: "Time (UTC)", cell: ({ time }) => <span className="nowrap">{formatTime(time)}</span> },
    { title: "Caller", cell: ({ caller }) => <span className="nowrap">{caller}</span> },
    { title: "From", cell: ({ address }) => address },
    { title: "What", cell: (record) => <code className="breakable">{summaryOf(record)}</code> },
    {
      title: "Outcome",
      cell: ({ outcome }) => <Badge tone={outcome === "success" ? "good" : "bad"}>{outcome}</Badge>,
    },
    {
      title: "Took",
      cell: ({ durationMs }) => durationMs !== undefined && formatDuration(durationMs),
      sortBy: ({ durationMs }) => durationMs,
      isNumeric: true,
    },
    {
      title: "Record",
      cell: (record) => (
        <button type="button" onClick={() => setShown(record)}>
          Details
        </button>
      ),
    },
  ];
  const empty = (
    <Empty title="No record matches.">Every query, change and refusal leaves one. Loosen the filters.</Empty>
  );
  return (
    <Card
      title={`The latest ${LIMIT} records`}
      actions={
        <button type="button" onClick={() => void listing.refetch()}>
          Refresh
        </button>
      }
    >
      <Filters />
      <Loaded query={listing} what="the audit log">
        {({ records, unanswered }) => (
          <>
            {unanswered.map(({ node, error }) => (
              <p key={node} className="notice">
                The records of {node} are missing: {error}
              </p>
            ))}
            <Table label="Audit log" columns={columns} rows={records} empty={empty} />
          </>
        )}
      </Loaded>
      {shown && <RecordDialog record={shown} onClose={() => setShown(undefined)} />}
    </Card>
  );
}
