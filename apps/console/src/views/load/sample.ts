// The first rows of the input, as the node reads them with the spec up to some step.
import { keepPreviousData, useQuery, type UseQueryResult } from "@tanstack/react-query";
import { useEffect, useState } from "react";

import { call } from "../../api/http";
import { type JsonObject, parseJson, writeJson } from "../../api/json";
import { INDEXER } from "../../api/routes";
import { type Draft, isConnected, useDraft } from "./draft";
import { startOf } from "./files";
import { inputKey, sourceOf } from "./sources";
import { changed, CONSTANT_TIME, get, hasParser, isStream, listAt, nameOf, textAt } from "./spec";

const TYPING_PAUSE_MS = 250;

export type Stage = "lines" | "fields" | "time" | "transformed" | "stored";

export interface Entry {
  input?: JsonObject;
  parsed?: JsonObject;
  error?: string;
}

export interface Sample {
  stage: Stage;
  numRowsRead: number;
  logicalSegmentSchema: { name: string; type: string }[];
  data: Entry[];
}

/** Leaves out what later steps set, so that a mistake there does not hide this step's rows. */
function specUpTo(stage: Stage, whole: JsonObject): JsonObject {
  // Otherwise the sampler would wait for new messages.
  const spec = isStream(whole) ? changed(whole, { "ioConfig/useEarliestOffset": true }) : whole;
  if (stage === "stored") {
    return spec;
  }
  const transforms = stage === "transformed" ? listAt(spec, "transformSpec/transforms").map(nameOf) : [];
  const dimensions = [...new Set(transforms)]
    .filter((name) => name !== "__time")
    .map((name) => ({ type: "auto", name }));
  const isText = !hasParser(spec) && /^(json|csv|tsv|regex)$/.test(textAt(spec, "inputFormat/type"));
  return changed(spec, {
    dataSource: "preview",
    dimensionsSpec: { dimensions, includeAllDimensions: true },
    metricsSpec: undefined,
    granularitySpec: { rollup: false },
    tuningConfig: undefined,
    "ioConfig/dropExisting": undefined,
    ...(stage !== "transformed" && { transformSpec: undefined }),
    ...((stage === "lines" || stage === "fields") && { timestampSpec: CONSTANT_TIME }),
    ...(stage === "lines" &&
      isText && { inputFormat: { type: "lines", encoding: get(spec, "inputFormat/encoding") } }),
  });
}

async function sampleOf(
  stage: Stage,
  spec: JsonObject,
  file: File | undefined,
  signal: AbortSignal,
): Promise<Sample> {
  const inputSource = file && (await startOf(file));
  const body = { ...(file ? changed(spec, { inputSource }) : spec), samplerConfig: { numRows: 200 } };
  const named = (text: string): string => (file ? text.replace("inline data", () => file.name) : text);
  try {
    const sample = await call<Sample>(`${INDEXER}/sampler`, { body, signal });
    return {
      ...sample,
      stage,
      data: sample.data.map((entry) => ({ ...entry, error: entry.error && named(entry.error) })),
    };
  } catch (error) {
    if (error instanceof Error && !signal.aborted) {
      error.message = named(error.message);
    }
    throw error;
  }
}

/** A host that is half typed must not be called, so only what the user has connected to is read. */
export function canSample(draft: Draft): boolean {
  const isAtHand = sourceOf(draft.spec) === "inline" && textAt(draft.spec, "inputSource/data") !== "";
  return (isConnected(draft) || isAtHand) && get(draft.spec, "timestampSpec") !== undefined;
}

export function useSample(stage: Stage, fileNumber = 0): UseQueryResult<Sample> {
  const draft = useDraft();
  const file = sourceOf(draft.spec) === "upload" ? draft.files[fileNumber] : undefined;
  const wanted = canSample(draft) ? writeJson(specUpTo(stage, draft.spec)) : "";
  const [settled, settle] = useState(wanted);
  useEffect(() => {
    const timer = setTimeout(() => settle(wanted), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [wanted]);
  return useQuery({
    queryKey: ["sample", stage, wanted, inputKey(draft.spec, draft.files), fileNumber],
    queryFn: ({ signal }) => sampleOf(stage, parseJson(wanted) as JsonObject, file, signal),
    enabled: wanted !== "" && wanted === settled,
    placeholderData: keepPreviousData,
    refetchInterval: false,
    refetchOnWindowFocus: false,
    staleTime: 30_000,
    gcTime: 30_000,
  });
}

/** The names of the input's fields, as far as they are known. */
export function useFields(): string[] {
  const { proposed } = useDraft();
  const sampled = useSample("fields").data?.logicalSegmentSchema.map(({ name }) => name);
  const names = sampled ?? [
    textAt(proposed, "timestampSpec/column"),
    ...listAt(proposed, "dimensionsSpec/dimensions").map(nameOf),
  ];
  return names.filter((name) => !["", "__time", CONSTANT_TIME.column].includes(name));
}
