import { type JSX, type ReactNode, useState } from "react";

import type { Json } from "../../api/json";
import { SelectField } from "../../ui/fields";
import { formatCount, formatValue, plural } from "../../ui/format";
import { Badge, Card } from "../../ui/Page";
import { Empty, Loading, Problem } from "../../ui/states";
import { Table, type TableColumn, Value } from "../../ui/Table";
import { useDraft } from "./draft";
import { canSample, type Entry, type Sample, type Stage, useSample } from "./sample";
import { sourceOf } from "./sources";
import { textAt } from "./spec";

const FAILURE_COLUMNS: TableColumn<Entry>[] = [
  {
    title: "Outcome",
    cell: ({ parsed }) => (parsed ? <Badge tone="warning">kept</Badge> : <Badge tone="bad">left out</Badge>),
  },
  { title: "Why", cell: ({ error }) => <span className="load-reason">{error}</span> },
];

/** A long value is cut short, and whole in its tooltip. */
function Cell({ value }: { value: Json | undefined }): JSX.Element {
  return (
    <span title={formatValue(value)}>
      <Value value={value} />
    </span>
  );
}

function Time({ millis }: { millis: Json | undefined }): JSX.Element {
  const text = new Date(Number(millis))
    .toISOString()
    .replace("T", " ")
    .replace(/(\.000)?Z/, "");
  return <span className="nowrap">{text}</span>;
}

function columnsOf({ stage, logicalSegmentSchema, data }: Sample, timeField: string): TableColumn<Entry>[] {
  const stored = logicalSegmentSchema.filter(({ name }) => name !== "__time");
  if (stage === "lines" || stage === "fields") {
    const names = new Set([
      ...data.flatMap(({ input }) => Object.keys(input ?? {})),
      ...stored.map(({ name }) => name),
    ]);
    return [...names].map((name) => ({
      title: name,
      cell: ({ input, parsed }) => <Cell value={input?.[name] ?? parsed?.[name]} />,
    }));
  }
  const sources =
    stage === "time" && data.some(({ input }) => input?.[timeField] !== undefined) ? [timeField] : [];
  return [
    { title: "__time (UTC)", cell: ({ parsed }) => <Time millis={parsed?.__time} /> },
    ...sources.map((name) => ({
      title: `read from ${name}`,
      cell: ({ input }: Entry) => <Cell value={input?.[name]} />,
    })),
    ...stored.map(({ name, type }) => ({
      title: name,
      cell: ({ parsed }: Entry) => <Cell value={parsed?.[name]} />,
      isNumeric: ["LONG", "FLOAT", "DOUBLE"].includes(type),
    })),
  ];
}

function Rows({ sample }: { sample: Sample }): JSX.Element {
  const timeField = textAt(useDraft().spec, "timestampSpec/column");
  const rows = sample.data.filter(({ parsed }) => parsed);
  const failures = sample.data.filter(({ error }) => error);
  const empty = (
    <Empty title="No row is left.">
      {failures.length > 0
        ? "Change the settings so that they fit the rows."
        : "The input is empty, or the filter leaves out all of the sample."}
    </Empty>
  );
  return (
    <>
      <p className="muted" role="status">
        {plural(rows.length, "row")} from a sample of {plural(sample.numRowsRead, "event")}
        {failures.length > 0 && `, of which ${formatCount(failures.length)} failed`}.
      </p>
      <Table label="Rows that fail" columns={FAILURE_COLUMNS} rows={failures} empty={null} pageSize={4} />
      <div className={sample.stage === "lines" ? "stack load-rows load-lines" : "stack load-rows"}>
        <Table
          label="Preview"
          columns={columnsOf(sample, timeField)}
          rows={rows}
          empty={empty}
          pageSize={15}
        />
      </div>
    </>
  );
}

/** The children stand in for the rows until the input is connected. */
export function Preview({ stage, children }: { stage: Stage; children: ReactNode }): JSX.Element {
  const draft = useDraft();
  const files = sourceOf(draft.spec) === "upload" ? draft.files : [];
  const [chosen, choose] = useState(0);
  const fileNumber = chosen < files.length ? chosen : 0;
  const sample = useSample(stage, fileNumber);
  if (!canSample(draft)) {
    return <Card title="Preview">{children}</Card>;
  }
  const options = files.map(({ name }, at) => [String(at), name] as const);
  const picker = files.length > 1 && (
    <SelectField
      label="File shown"
      options={options}
      value={String(fileNumber)}
      onChange={(at) => choose(Number(at))}
    />
  );
  return (
    <Card title="Preview" actions={picker}>
      <div className="stack load-sample" aria-busy={sample.isPlaceholderData || sample.isFetching}>
        {sample.error ? (
          <Problem error={sample.error} retry={() => void sample.refetch()} />
        ) : sample.data === undefined ? (
          <Loading what="the first rows" />
        ) : (
          <Rows sample={sample.data} />
        )}
      </div>
    </Card>
  );
}
