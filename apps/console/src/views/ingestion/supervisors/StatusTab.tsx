import type { JSX } from "react";

import { formatCount, formatTime } from "../../../ui/format";
import { Card, Figures } from "../../../ui/Page";
import { Empty, Loading } from "../../../ui/states";
import { Table, type TableColumn } from "../../../ui/Table";
import { TimeChart } from "../../../ui/TimeChart";
import { BadRowsCard, rowFigures } from "../rows";
import {
  type Course,
  formatLag,
  formatRate,
  type Offsets,
  type Peon,
  type Sample,
  type Status,
} from "./status";

interface ChartProps {
  title: string;
  samples: Sample[];
  lines: [name: string, key: keyof Sample][];
}

function ChartCard({ title, samples, lines }: ChartProps): JSX.Element {
  return (
    <Card title={title}>
      {samples.length < 2 ? (
        <Loading what="the first samples" />
      ) : (
        <TimeChart
          label={title}
          times={samples.map(({ time }) => time)}
          series={lines.map(([name, key]) => ({ name, values: samples.map((sample) => sample[key]) }))}
          height={170}
        />
      )}
      <small>
        Sampled while this stream is on view in the console, for up to an hour. A reload starts anew.
      </small>
    </Card>
  );
}

function PartitionsCard({ status }: { status: Status }): JSX.Element {
  const partitions = Object.keys({ ...status.latestOffsets, ...status.currentOffsets });
  const column = (title: string, offsets: Offsets): TableColumn<string> => ({
    title,
    cell: (partition) => (offsets[partition] === undefined ? "–" : formatCount(offsets[partition])),
    sortBy: (partition) => offsets[partition],
    isNumeric: true,
  });
  return (
    <Card title="Partitions">
      <Table
        label="Partitions"
        columns={[
          { title: "Partition", cell: (partition) => partition },
          column("Published to", status.publishedOffsets),
          column("Read to", status.currentOffsets),
          column("Ends at", status.latestOffsets),
          column("Lag", status.minimumLag),
        ]}
        rows={partitions.toSorted((one, other) => one.localeCompare(other, "en", { numeric: true }))}
        pageSize={16}
        empty={<Empty title="No partition is known yet.">They appear once the stream is reached.</Empty>}
      />
    </Card>
  );
}

const PEON_COLUMNS: TableColumn<Peon>[] = [
  { title: "Group", cell: ({ group }) => group },
  { title: "Role", cell: ({ role, type }) => (type === "PUBLISHING" ? `${role}, publishing` : role) },
  { title: "Worker", cell: ({ worker }) => worker },
  { title: "Started (UTC)", cell: ({ startTime }) => formatTime(startTime) },
];

export function StatusTab({ course }: { course: Course }): JSX.Element {
  const { status, samples } = course;
  return (
    <>
      {status.recentErrors.length > 0 && (
        <Card title="Recent errors">
          {status.recentErrors.map(({ timestamp, message }, at) => (
            <p key={at} className={status.healthy ? "notice" : "problem"}>
              {message}
              <small className="nowrap">{formatTime(timestamp)}</small>
            </p>
          ))}
        </Card>
      )}
      <Card
        title="Progress"
        actions={
          <small>
            Stream {status.stream}, into datasource {status.dataSource}
          </small>
        }
      >
        <Figures
          figures={[
            ["Lag", formatLag(course)],
            ["Rows a second", formatRate(course)],
            ...rowFigures(status.rowStats),
          ]}
        />
        <small>Lag is the messages that wait to be read. Rows are counted since the peons started.</small>
      </Card>
      <div className="columns level">
        <ChartCard title="Lag" samples={samples} lines={[["Messages", "lag"]]} />
        <ChartCard
          title="Rows a second"
          samples={samples}
          lines={[
            ["Loaded", "loadedRate"],
            ["Left out", "droppedRate"],
          ]}
        />
      </div>
      <div className="columns level">
        <PartitionsCard status={status} />
        <Card title="Peons">
          <Table
            label="Peons"
            columns={PEON_COLUMNS}
            rows={[...status.activeTasks, ...status.publishingTasks]}
            pageSize={16}
            empty={
              <Empty title="No peon is reading.">
                {status.suspended
                  ? "They start when it is resumed."
                  : "They start once a worker is in contact."}
              </Empty>
            }
          />
        </Card>
      </div>
      <BadRowsCard rows={status.unparseableEvents} />
    </>
  );
}
