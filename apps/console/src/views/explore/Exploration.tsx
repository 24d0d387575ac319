import type { JSX } from "react";
import { Link } from "wouter";

import { useParameters } from "../../shell/location";
import { SelectField } from "../../ui/fields";
import { Empty, Loaded } from "../../ui/states";
import { Value } from "../../ui/Table";
import { type Choice, choiceIn, toggled } from "./choice";
import { Dimensions } from "./Dimensions";
import { useOverview } from "./reading";
import { ROWS, type Shape } from "./shape";
import { RANGES } from "./time";
import { Timeline } from "./Timeline";

const ZOOMED = "zoomed";

function Controls({ shape, choice }: { shape: Shape; choice: Choice }): JSX.Element {
  const [, change] = useParameters();
  const { filters, zoom } = choice;
  const ranges = [...RANGES, ...(zoom ? [{ value: ZOOMED, title: "Zoomed" }] : [])];
  return (
    <div className="row fields">
      <SelectField
        label="Measure"
        options={shape.measures.map(({ value, title }) => [value, title] as const)}
        value={choice.measure.value}
        onChange={(measure) => change({ measure })}
      />
      <SelectField
        label="Time range"
        options={ranges.map(({ value, title }) => [value, title] as const)}
        value={zoom ? ZOOMED : choice.range}
        onChange={(range) => change({ range, zoom: undefined })}
      />
      <div className="row filters" role="group" aria-label="Filters">
        {filters.length === 0 && (
          <span className="muted">Click a value to filter, and drag over the chart to zoom.</span>
        )}
        {filters.map((filter, at) => (
          <button
            key={at}
            type="button"
            className="chip"
            title="Remove this filter"
            onClick={() => change({ filter: toggled(filters, filter) })}
          >
            <b>{filter[0]}</b> is <Value value={filter[1]} />
          </button>
        ))}
        {filters.length > 1 && (
          <button type="button" onClick={() => change({ filter: undefined })}>
            Remove all
          </button>
        )}
      </div>
    </div>
  );
}

export function Exploration({ shape }: { shape: Shape }): JSX.Element {
  const [parameters] = useParameters();
  const choice = choiceIn(parameters, shape);
  const overview = useOverview(shape, choice);
  return (
    <>
      <Controls shape={shape} choice={choice} />
      {choice.ignored.length > 0 && (
        <p className="notice">
          These parts of the address mean nothing here, and are ignored: {choice.ignored.join(", ")}
        </p>
      )}
      {shape.isRolledUp && choice.measure.value === ROWS && (
        <small>
          This datasource is rolled up, so a stored row may stand for many events. To count those, sum a
          column that counts them.
        </small>
      )}
      <Loaded query={overview} what="the chart">
        {(data) =>
          data ? (
            <div className="stack exploration" aria-busy={overview.isPlaceholderData}>
              <Timeline overview={data} zoom={choice.zoom} />
              {data.rows === 0 ? (
                <Empty title="No row matches.">Remove a filter, or choose a longer time range.</Empty>
              ) : (
                <Dimensions
                  shape={shape}
                  choice={choice}
                  overview={data}
                  isCurrent={!overview.isPlaceholderData}
                />
              )}
            </div>
          ) : (
            <Empty title="This datasource has no rows yet.">
              They appear here as they arrive. <Link href="/ingestion">Ingestion</Link> shows what is being
              read.
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}
