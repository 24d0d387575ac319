import { type JSX, useMemo, useState } from "react";

import type { Rows } from "../../api/sql";
import { SelectField } from "../../ui/fields";
import { formatCount } from "../../ui/format";
import { Empty } from "../../ui/states";
import { Value } from "../../ui/Table";
import { TimeChart } from "../../ui/TimeChart";
import { linesOf, MOST_SERIES, numberOf, rolesOf } from "./chartData";

const MOST_BARS = 40;

interface PlotProps {
  answer: Rows;
  value: number;
  label: number | undefined;
}

function OverTime({ answer, time, value, label }: PlotProps & { time: number }): JSX.Element {
  const lines = useMemo(() => linesOf(answer, time, value, label), [answer, time, value, label]);
  return (
    <>
      <TimeChart label="Chart of the result" times={lines.times} series={lines.series} height={300} />
      {lines.seriesInAll > MOST_SERIES && (
        <small>
          These are the {MOST_SERIES} largest of {formatCount(lines.seriesInAll)} lines.
        </small>
      )}
      {lines.hasSums && <small>Rows of the same time are added up.</small>}
    </>
  );
}

function Bars({ answer, value, label }: PlotProps): JSX.Element {
  const rows = answer.rows.slice(0, MOST_BARS);
  const numbers = rows.map((row) => numberOf(row[value]) ?? 0);
  const least = Math.min(0, ...numbers);
  const span = Math.max(0, ...numbers) - least || 1;
  const share = (size: number): string => `${(100 * size) / span}%`;
  return (
    <>
      <figure className="result-bars" aria-label="Chart of the result">
        {numbers.map((number, at) => (
          <div key={at}>
            <span>{label === undefined ? `Row ${at + 1}` : <Value value={rows[at]?.[label]} />}</span>
            <span
              className="bar"
              style={{ marginLeft: share(Math.min(number, 0) - least), width: share(Math.abs(number)) }}
            />
            <span className="numeric">
              <Value value={rows[at]?.[value]} />
            </span>
          </div>
        ))}
      </figure>
      {answer.rows.length > MOST_BARS && <small>These are the first {MOST_BARS} rows.</small>}
    </>
  );
}

/** Lines if the answer has times, and otherwise a bar for each row. */
export function AnswerChart({ answer }: { answer: Rows }): JSX.Element {
  const { time, numbers, others } = useMemo(() => rolesOf(answer), [answer]);
  // Where all are numbers, the first is most likely what was grouped by.
  const isKeyedByNumber = time === undefined && others.length === 0 && numbers.length > 1;
  const [value, setValue] = useState(numbers[isKeyedByNumber ? 1 : 0]);
  const [label, setLabel] = useState(isKeyedByNumber ? numbers[0] : others[0]);
  if (value === undefined) {
    return (
      <Empty title="There is nothing to draw.">A chart needs a column of numbers, such as COUNT(*).</Empty>
    );
  }
  const optionsOf = (places: number[]): [string, string][] =>
    places.map((at) => [String(at), answer.columns[at]?.name ?? ""]);
  const plot = { answer, value, label };
  return (
    <>
      <div className="row fields">
        <SelectField
          label="Value"
          options={optionsOf(numbers)}
          value={String(value)}
          onChange={(at) => setValue(Number(at))}
        />
        <SelectField
          label={time === undefined ? "Label" : "Split by"}
          options={[["", "none"], ...optionsOf([...answer.columns.keys()].filter((at) => at !== time))]}
          value={String(label ?? "")}
          onChange={(at) => setLabel(at ? Number(at) : undefined)}
        />
      </div>
      {time === undefined ? <Bars {...plot} /> : <OverTime {...plot} time={time} />}
    </>
  );
}
