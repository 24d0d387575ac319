import type { JSX } from "react";

import { useDraft } from "../draft";
import { FlagSetting, More, TextSetting } from "../settings";
import { isStream } from "../spec";

function StreamSettings(): JSX.Element {
  return (
    <>
      <FlagSetting
        at="ioConfig/useEarliestOffset"
        label="Use earliest offset"
        hint="Reads the messages that the topic already has. Without it, only new ones. The preview always shows the earliest."
      />
      <FlagSetting
        at="tuningConfig/resetOffsetAutomatically"
        label="Skip messages that Kafka has deleted"
        hint="Without it, a partition stops at such a gap."
      />
      <TextSetting
        at="ioConfig/taskCount"
        label="Tasks"
        hint="They share the partitions."
        spelling="number"
        placeholder="1"
      />
      <TextSetting at="ioConfig/replicas" label="Replicas of each task" spelling="number" placeholder="1" />
      <TextSetting
        at="ioConfig/taskDuration"
        label="Publish segments every"
        hint="An ISO 8601 period. Rows can be queried long before."
        placeholder="PT1H"
      />
      <TextSetting
        at="ioConfig/lateMessageRejectionPeriod"
        label="Leave out events older than"
        hint="An ISO 8601 period, such as P7D."
      />
    </>
  );
}

export function TuneStep(): JSX.Element {
  const streams = isStream(useDraft().spec);
  return (
    <>
      {streams ? (
        <StreamSettings />
      ) : (
        <TextSetting
          at="tuningConfig/maxNumConcurrentSubTasks"
          label="Workers"
          hint="Each uses all of its cores."
          spelling="number"
          placeholder="1"
        />
      )}
      <TextSetting
        at="tuningConfig/maxParseExceptions"
        label="Bad rows allowed"
        hint={
          streams ? "Past this, the stream stops reading." : "Past this, the load fails and stores nothing."
        }
        spelling="number"
        placeholder="Any number"
      />
      <More title="Memory">
        <TextSetting
          at="tuningConfig/maxRowsInMemory"
          label="Rows in memory"
          hint="More go to disk."
          spelling="number"
        />
        <TextSetting at="tuningConfig/maxBytesInMemory" label="Bytes in memory" spelling="number" />
      </More>
    </>
  );
}
