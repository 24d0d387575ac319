import type { JSX } from "react";

import { edit, useDraft } from "../draft";
import { AreaSetting, ChoiceSetting, TextSetting } from "../settings";
import { isStream, listAt, nameOf, textAt } from "../spec";
import { DIMENSIONS } from "./Dimensions";

const AT = "tuningConfig/partitionsSpec";
const GRANULARITIES = ["hour", "six_hour", "day", "week", "month", "quarter", "year", "all"];
const KINDS = [
  ["dynamic", "By the number of rows"],
  ["hashed", "By a hash of dimensions"],
  ["range", "By ranges of dimensions"],
] as const;

function Partitions(): JSX.Element {
  const { spec } = useDraft();
  const type = textAt(spec, `${AT}/type`) || "dynamic";
  const range = {
    partitionDimensions: listAt(spec, DIMENSIONS).slice(0, 1).map(nameOf),
    targetRowsPerSegment: 5_000_000,
  };
  const choose = (next: string): void =>
    edit({
      [AT]: { type: next, ...(next === "range" && range) },
      "tuningConfig/forceGuaranteedRollup": undefined,
    });
  return (
    <>
      <ChoiceSetting
        at={`${AT}/type`}
        label="Cut each chunk"
        hint="A hash or ranges roll up perfectly, and take longer."
        fallback="dynamic"
        options={KINDS}
        onChange={choose}
      />
      {type === "single_dim" && <TextSetting at={`${AT}/partitionDimension`} label="Partition dimension" />}
      {(type === "hashed" || type === "range") && (
        <AreaSetting
          at={`${AT}/partitionDimensions`}
          label="Partition dimensions"
          hint="One to a line."
          spelling="lines"
        />
      )}
      {type === "dynamic" ? (
        <TextSetting
          at={`${AT}/maxRowsPerSegment`}
          label="Most rows in a segment"
          spelling="number"
          placeholder="5000000"
        />
      ) : (
        <TextSetting
          at={`${AT}/targetRowsPerSegment`}
          label="Rows in a segment"
          spelling="number"
          placeholder="5000000"
        />
      )}
      {type === "hashed" && (
        <TextSetting
          at={`${AT}/numShards`}
          label="Segments in a chunk"
          hint="Instead of a number of rows."
          spelling="number"
        />
      )}
    </>
  );
}

export function PartitionStep(): JSX.Element {
  const { spec } = useDraft();
  return (
    <>
      <ChoiceSetting
        at="granularitySpec/segmentGranularity"
        label="Time chunks"
        hint="Rows are stored, replaced and dropped by the chunk. A few million rows in each is a good size."
        fallback="day"
        options={GRANULARITIES}
      />
      {isStream(spec) ? (
        <TextSetting
          at="tuningConfig/maxRowsPerSegment"
          label="Most rows in a segment"
          spelling="number"
          placeholder="5000000"
        />
      ) : (
        <>
          <Partitions />
          <AreaSetting
            at="granularitySpec/intervals"
            label="Intervals"
            hint="One to a line. Rows outside them are left out, though the preview shows them."
            spelling="lines"
            rows={2}
            placeholder="2024-01-01/2024-02-01"
          />
        </>
      )}
    </>
  );
}
