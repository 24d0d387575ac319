import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { type JSX, useState } from "react";
import { Link } from "wouter";

import { call, callIfPresent, path } from "../../../api/http";
import { type JsonObject, writeJson } from "../../../api/json";
import { INDEXER } from "../../../api/routes";
import { useSession } from "../../../api/session";
import { CodeEditor, JSON_LANGUAGE } from "../../../ui/CodeEditor";
import { ActionButton } from "../../../ui/Dialog";
import { formatBytes, formatCount } from "../../../ui/format";
import { Badge, Card } from "../../../ui/Page";
import { Loaded } from "../../../ui/states";
import { Table, type TableColumn } from "../../../ui/Table";
import { ALL_TIME } from "../intervals";
import { startTask } from "../segments/changes";
import { IntervalAction } from "../segments/IntervalAction";
import { type Totals, usePace } from "../totals";
import { ConfigDialog } from "./ConfigDialog";
import { GranularityFields } from "./GranularityFields";

const COMPACTION = `${INDEXER}/compaction`;
const STAGES = { AwaitingCompaction: "Awaiting", Compacted: "Compacted", Skipped: "Skipped" };
type Stage = keyof typeof STAGES;
type Status = Record<`${"bytes" | "segmentCount" | "intervalCount"}${Stage}`, number>;

/** Null if there is none. */
function useOptional<T>(route: string): UseQueryResult<T | null> {
  return useQuery({
    queryKey: ["optional", route],
    queryFn: ({ signal }) => callIfPresent<T>(route, signal),
    refetchInterval: usePace(),
  });
}

function StatusTable({ name }: { name: string }): JSX.Element {
  const columnsOf = (status: Status): TableColumn<Stage>[] => [
    { title: "State", cell: (stage) => STAGES[stage] },
    { title: "Time chunks", cell: (stage) => formatCount(status[`intervalCount${stage}`]), isNumeric: true },
    { title: "Segments", cell: (stage) => formatCount(status[`segmentCount${stage}`]), isNumeric: true },
    { title: "Size", cell: (stage) => formatBytes(status[`bytes${stage}`]), isNumeric: true },
  ];
  return (
    <Loaded query={useOptional<Status>(COMPACTION + path`/status/datasources/${name}`)} what="the status">
      {(status) =>
        status && (
          <Table
            label="Compaction status"
            columns={columnsOf(status)}
            rows={Object.keys(STAGES) as Stage[]}
            empty={null}
          />
        )
      }
    </Loaded>
  );
}

function AutomaticCard(props: { totals: Totals; route: string; config: JsonObject | null }): JSX.Element {
  const {
    totals: { name, hasStream },
    route,
    config,
  } = props;
  const [isEditing, setEditing] = useState(false);
  const isOn = config ? config.enabled !== false : hasStream;
  const given = Object.fromEntries(
    Object.entries(config ?? { dataSource: name, skipOffsetFromLatest: "P1D" }).filter(
      ([, value]) => value !== null,
    ),
  );
  const actions = useSession().may("admin", name) && (
    <>
      <button type="button" onClick={() => setEditing(true)}>
        {config ? "Edit the settings" : "Set up"}
      </button>
      {config && (
        <ActionButton
          verb="Remove"
          subject="the compaction settings"
          warning={`Their history goes with them. ${hasStream ? "The stream's small segments are then merged." : "Nothing is then compacted automatically."}`}
          isDestructive
          run={() => call(route, { method: "DELETE" })}
        />
      )}
    </>
  );
  return (
    <Card title="Automatic compaction" actions={actions}>
      <p>
        <Badge tone={isOn ? "good" : "plain"}>{isOn ? "on" : "off"}</Badge>{" "}
        {!isOn
          ? "Segments stay as they were loaded."
          : config
            ? "Each time chunk is compacted once, and again when it gets new rows or the settings change."
            : "Small segments are merged, as for any stream that has no settings of its own."}
      </p>
      <div className="columns">
        {isOn && <StatusTable name={name} />}
        {config && (
          <CodeEditor label="Compaction settings" value={writeJson(given, 2)} extensions={JSON_LANGUAGE} />
        )}
      </div>
      {isEditing && <ConfigDialog route={route} config={given} onClose={() => setEditing(false)} />}
    </Card>
  );
}

function CompactNow({ name }: { name: string }): JSX.Element {
  const [granularitySpec, setGranularitySpec] = useState<JsonObject>({});
  const run = (interval: string): Promise<void> =>
    startTask({
      type: "compact",
      dataSource: name,
      ioConfig: { inputSpec: { type: "interval", interval }, allowNonAlignedInterval: interval === ALL_TIME },
      granularitySpec,
    });
  return (
    <IntervalAction verb="Compact now" name={name} run={run}>
      <GranularityFields value={granularitySpec} onChange={setGranularitySpec} />
      <p>The new segments take the place of the old in one step. That cannot be undone.</p>
    </IntervalAction>
  );
}

export function CompactionTab({ totals }: { totals: Totals }): JSX.Element {
  const { name } = totals;
  const route = COMPACTION + path`/config/datasources/${name}`;
  const mayCompact = useSession().may("write", name) && totals.segments > 0;
  return (
    <>
      <Loaded query={useOptional<JsonObject>(route)} what="the settings">
        {(config) => <AutomaticCard totals={totals} route={route} config={config} />}
      </Loaded>
      <Card title="By hand" actions={mayCompact && <CompactNow name={name} />}>
        <p className="muted">
          A task rewrites the stored rows into fewer, larger segments, while queries and streams go on. See
          the{" "}
          <Link href={path`/ingestion/tasks?datasource=${name}&type=compact`}>
            compactions of the last day
          </Link>
          .
        </p>
      </Card>
    </>
  );
}
