import { call, path } from "../../../api/http";
import type { JsonObject } from "../../../api/json";
import { COORDINATOR, INDEXER } from "../../../api/routes";
import { navigate } from "../../../shell/location";

/** Fails if it changed nothing, so that a mistyped interval does not pass for done. */
export async function mark(
  name: string,
  how: "markUsed" | "markUnused",
  body: { interval: string } | { segmentIds: string[] },
): Promise<void> {
  const route = COORDINATOR + path`/datasources/${name}/${how}`;
  if ((await call<{ numChangedSegments: number }>(route, { body })).numChangedSegments === 0) {
    const state = how === "markUsed" ? "unused" : "used";
    throw new Error(
      "interval" in body
        ? `No ${state} segment lies wholly in that interval, so nothing changed.`
        : `The segment is no longer ${state}.`,
    );
  }
}

/** Goes on to the task's page. */
export async function startTask(spec: JsonObject): Promise<void> {
  const { task } = await call<{ task: string }>(`${INDEXER}/task`, { body: spec });
  navigate(path`/ingestion/tasks/${task}`);
}
