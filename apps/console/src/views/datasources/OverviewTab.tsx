import type { JSX } from "react";
import { Link } from "wouter";

import { useJson, useSql } from "../../api/hooks";
import { path } from "../../api/http";
import { type Column, columnsQuery } from "../../api/sql";
import { navigate, useParameters } from "../../shell/location";
import { SelectField } from "../../ui/fields";
import { formatBytes, formatCount } from "../../ui/format";
import { Card, Figures } from "../../ui/Page";
import { Empty, Loaded, Problem } from "../../ui/states";
import { Table, type TableColumn } from "../../ui/Table";
import { intervalOf } from "./intervals";
import { useRollup } from "./rollup";
import { RollupRatio } from "./RollupRatio";
import { Timeline } from "./segments/Timeline";
import type { Totals } from "./totals";

const SCHEMA_REFRESH = { refetchInterval: 30_000 };

function SizeCard({ totals }: { totals: Totals }): JSX.Element {
  const rollup = useRollup(totals);
  const [parameters, change] = useParameters();
  const sums = [...(rollup.data?.aggregators ?? [])]
    .filter(([, type]) => type === "longSum")
    .map(([name]) => name);
  const counter = sums.find((name) => name === parameters.get("counter")) ?? rollup.data?.counter;
  const storedRows = totals.rows - totals.liveRows;
  return (
    <Card title="Size">
      <Figures
        figures={[
          ["Rows", formatCount(totals.rows)],
          ["Of them live", formatCount(totals.liveRows)],
          ["Stored", formatBytes(totals.bytes)],
          ["For each row", storedRows > 0 ? formatBytes(totals.bytes / storedRows) : "–"],
          ["Segments", formatCount(totals.segments)],
          ["Rollup ratio", <RollupRatio key="ratio" totals={totals} counter={counter} />],
        ]}
      />
      {rollup.error && <Problem error={rollup.error} retry={() => void rollup.refetch()} />}
      {rollup.data && rollup.data.isOn !== false && (
        <div className="row fields">
          {sums.length > 0 && (
            <SelectField
              label="Metric that counts events"
              value={counter ?? ""}
              options={counter ? sums : [["", "Not known"], ...sums]}
              onChange={(name) => change({ counter: name }, { replace: true })}
            />
          )}
          <p className="muted">
            {sums.length > 0
              ? "The rollup ratio is that metric's sum, divided by the rows."
              : "The rollup ratio cannot be known, since no metric counts the events."}
          </p>
        </div>
      )}
    </Card>
  );
}

function ColumnsCard({ totals }: { totals: Totals }): JSX.Element {
  const columns = useSql<Column>(columnsQuery(totals.name), SCHEMA_REFRESH);
  const kinds = useJson<{ metrics: string[] }>(path`/druid/v2/datasources/${totals.name}`, SCHEMA_REFRESH);
  const aggregators = useRollup(totals).data?.aggregators;
  const kindOf = ({ name }: Column): string | undefined =>
    name === "__time" ? "time" : kinds.data && (kinds.data.metrics.includes(name) ? "metric" : "dimension");
  const shown: TableColumn<Column>[] = [
    { title: "Name", cell: ({ name }) => name, sortBy: ({ name }) => name },
    { title: "Type", cell: ({ type }) => type, sortBy: ({ type }) => type },
    { title: "Kind", cell: kindOf, sortBy: kindOf },
  ];
  if (aggregators?.size) {
    shown.push({ title: "Combined by", cell: ({ name }) => aggregators.get(name) });
  }
  const empty = <Empty title="It has no columns yet.">They appear with its first rows.</Empty>;
  return (
    <Card title="Columns">
      <Loaded query={columns} what="the columns">
        {(rows) => <Table label="Columns" columns={shown} rows={rows} empty={empty} />}
      </Loaded>
    </Card>
  );
}

export function OverviewTab({ totals }: { totals: Totals }): JSX.Element {
  const { name } = totals;
  if (totals.start === null) {
    return (
      <Empty title="It has no rows in use.">
        {totals.hasStream && (
          <>
            See what <Link href="/ingestion">its stream</Link> is doing.{" "}
          </>
        )}
        Any <Link href={path`/datasources/${name}/unused`}>unused segments</Link> can be used again, or
        deleted for good.
      </Empty>
    );
  }
  return (
    <>
      <SizeCard totals={totals} />
      <Timeline
        name={name}
        onZoom={(span) => navigate(path`/datasources/${name}/segments?interval=${intervalOf(span)}`)}
      />
      <ColumnsCard totals={totals} />
    </>
  );
}
