import { useQuery } from "@tanstack/react-query";
import type { JSX } from "react";

import { send } from "../api/http";

const PATIENCE_MS = 10_000;

/** Any other failure reaches the views, which report it themselves. */
async function isSilent(): Promise<boolean> {
  const stopper = new AbortController();
  const timer = setTimeout(() => stopper.abort(), PATIENCE_MS);
  await send("/status/health", { signal: stopper.signal }).catch(() => null);
  clearTimeout(timer);
  return stopper.signal.aborted;
}

/** A frozen node or a cut network fails no request, so old figures would pass for current ones. */
export function Silence(): JSX.Element | null {
  return useQuery({ queryKey: ["silence"], queryFn: isSilent }).data ? (
    <p className="problem" role="alert">
      Henge has not answered for {PATIENCE_MS / 1000} seconds, so this page may be out of date. Check the node
      and the network.
    </p>
  ) : null;
}
