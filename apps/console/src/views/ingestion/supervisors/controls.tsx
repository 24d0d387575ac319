import type { JSX } from "react";

import { call } from "../../../api/http";
import { useSession } from "../../../api/session";
import { navigate } from "../../../shell/location";
import { ActionButton } from "../../../ui/Dialog";
import { Badge, type Tone } from "../../../ui/Page";
import { type State, supervisorRoute } from "./status";

const TONES: Partial<Record<string, Tone>> = { RUNNING: "good", SUSPENDED: "plain" };

export function StateBadge({ of: { healthy, state, detailedState } }: { of: State }): JSX.Element {
  return (
    <Badge tone={healthy ? (TONES[state] ?? "busy") : "bad"}>
      {detailedState.toLowerCase().replaceAll("_", " ")}
    </Badge>
  );
}

interface ControlProps {
  id: string;
  state: State;
}

function post(id: string, action: string): Promise<unknown> {
  return call(`${supervisorRoute(id)}/${action}`, { method: "POST" });
}

export function SuspendButton({ id, state: { dataSource, suspended } }: ControlProps): JSX.Element | null {
  return useSession().may("write", dataSource) ? (
    <ActionButton
      verb={suspended ? "Resume" : "Suspend"}
      subject={id}
      warning={
        !suspended &&
        "It publishes what it holds, and takes no events until it is resumed. Kafka's messages wait in their topic; pushes are refused."
      }
      run={() => post(id, suspended ? "resume" : "suspend")}
    />
  ) : null;
}

export function ResetAndStopButtons({ id, state }: ControlProps): JSX.Element | null {
  return useSession().may("write", state.dataSource) ? (
    <>
      <ActionButton
        verb="Reset"
        subject={id}
        warning="With Kafka it forgets its offsets, and starts as its spec says: from the earliest, so that events count twice, or from the latest, so that unread ones are skipped. With pushes it gives up for good the unpublished ones whose worker is away. No stored row is removed."
        isDestructive
        run={() => post(id, "reset")}
      />
      <ActionButton
        verb="Stop"
        subject={id}
        warning="It publishes what it holds, and ends. The rows and offsets stay, so a later spec with this id goes on from there."
        isDestructive
        run={() => post(id, "terminate").then(() => navigate("/ingestion"))}
      />
    </>
  ) : null;
}
