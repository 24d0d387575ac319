import { type JSX, useMemo } from "react";

import type { Json } from "../../api/json";
import { useParameters } from "../../shell/location";
import { formatDuration, formatValue, plural } from "../../ui/format";
import { Card } from "../../ui/Page";
import { Empty } from "../../ui/states";
import { Table, type TableColumn, Value } from "../../ui/Table";
import { AnswerChart } from "./AnswerChart";
import { rolesOf } from "./chartData";
import { download, FORMATS } from "./download";
import type { Answer } from "./execute";

function sortKeyOf(value: Json): string | number | bigint | null {
  return value === null || typeof value === "number" || typeof value === "bigint"
    ? value
    : formatValue(value);
}

function columnsOf(answer: Answer): TableColumn<Json[]>[] {
  const { numbers } = rolesOf(answer);
  return answer.columns.map(({ name }, at) => ({
    title: name,
    cell: (row) => <Value value={row[at]} />,
    // Sorting the first rows would pass for the top of all.
    sortBy: answer.isCut ? undefined : (row) => sortKeyOf(row[at] ?? null),
    isNumeric: numbers.includes(at),
  }));
}

export function AnswerCard({ answer, millis }: { answer: Answer; millis: number }): JSX.Element {
  const [parameters, change] = useParameters();
  const isChart = parameters.get("show") === "chart";
  const columns = useMemo(() => columnsOf(answer), [answer]);
  const count = plural(answer.rows.length, "row");
  const actions = (
    <>
      <span className="muted" role="status">
        {answer.isCut ? `First ${count}` : count} in {formatDuration(millis)}
      </span>
      <span className="switch" role="group" aria-label="Show as">
        <button type="button" aria-pressed={!isChart} onClick={() => change({ show: undefined })}>
          Table
        </button>
        <button type="button" aria-pressed={isChart} onClick={() => change({ show: "chart" })}>
          Chart
        </button>
      </span>
      <span className="muted">Download</span>
      <span className="switch">
        {FORMATS.map((format) => (
          <button
            key={format.title}
            type="button"
            aria-label={`Download ${format.title}`}
            onClick={() => download(answer, format)}
          >
            {format.title}
          </button>
        ))}
      </span>
    </>
  );
  const empty = !answer.isCut && (
    <Empty title="The query gave no rows.">Check its filters and its time range.</Empty>
  );
  return (
    <Card title="Result" actions={actions}>
      {answer.isCut && (
        <p className="notice">
          The result is cut: the table, the chart and a download have only its first {count}. The console
          reads up to the row limit, and at most 50 MB. Raise the limit, narrow the query, or send it to the
          HTTP API.
        </p>
      )}
      {isChart && answer.rows.length > 0 ? (
        <AnswerChart answer={answer} />
      ) : (
        <Table label="Rows" columns={columns} rows={answer.rows} empty={empty} />
      )}
    </Card>
  );
}
