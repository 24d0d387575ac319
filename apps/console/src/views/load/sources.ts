// The kinds of input, and which of them a spec has.
import { type JsonObject, writeJson } from "../../api/json";
import { changed, get, hasParser, isStream, listAt, textAt } from "./spec";

export const SOURCES = [
  ["upload", "Upload files"],
  ["inline", "Paste data"],
  ["local", "Server path"],
  ["http", "URL"],
  ["s3", "S3"],
  ["kafka", "Kafka"],
] as const;

export type SourceKind = (typeof SOURCES)[number][0];

/** A task that names no source is for files to upload. Undefined if no form knows the source. */
export function sourceOf(spec: JsonObject): SourceKind | undefined {
  if (spec.type === "kafka") {
    return "kafka";
  }
  if (spec.type !== "index" && spec.type !== "index_parallel") {
    return undefined;
  }
  const type = get(spec, "inputSource") ? textAt(spec, "inputSource/type") : "upload";
  return SOURCES.find(([kind]) => kind === (type === "ftp" ? "http" : type))?.[0];
}

/** Keeps the schema. Tasks and streams share few other settings. */
export function withSource(spec: JsonObject, kind: SourceKind): JsonObject {
  const inputSource = kind === "upload" || kind === "kafka" ? undefined : { type: kind };
  if (sourceOf(spec) && isStream(spec) === (kind === "kafka")) {
    return changed(spec, { inputSource });
  }
  const ioConfig = kind === "kafka" ? { useEarliestOffset: true } : { appendToExisting: true };
  return changed(
    { type: kind === "kafka" ? "kafka" : "index_parallel" },
    {
      dataSchema: get(spec, "dataSchema"),
      ioConfig,
      inputSource,
      ...(hasParser(spec) ? {} : { inputFormat: get(spec, "inputFormat") }),
    },
  );
}

/** The members of a request for a proposal that name the input. */
export function inputOf(spec: JsonObject): JsonObject {
  return isStream(spec)
    ? {
        topic: get(spec, "ioConfig/topic"),
        topicPattern: get(spec, "ioConfig/topicPattern"),
        consumerProperties: get(spec, "ioConfig/consumerProperties"),
      }
    : { inputSource: get(spec, "inputSource") ?? get(spec, "ioConfig/inputSpec") };
}

/** Differs whenever the input does. */
export function inputKey(spec: JsonObject, files: File[]): string {
  return writeJson(
    sourceOf(spec) === "upload"
      ? files.map(({ name, size, lastModified }) => [name, size, lastModified])
      : inputOf(spec),
  );
}

/** What the user must still give before the input can be read. */
export function lackOf(spec: JsonObject, files: File[]): string | undefined {
  const has = (...settings: string[]): boolean =>
    settings.some((each) => textAt(spec, each) || listAt(spec, each).length > 0);
  switch (sourceOf(spec)) {
    case "upload":
      return files.length > 0 ? undefined : "Choose one or more files.";
    case "inline":
      return has("inputSource/data") ? undefined : "Paste some rows.";
    case "local":
      return has("inputSource/files", "inputSource/baseDir") ? undefined : "Name files, or a folder.";
    case "http":
      return has("inputSource/uris") ? undefined : "Give one or more URLs.";
    case "s3":
      return has("inputSource/uris", "inputSource/prefixes", "inputSource/objects")
        ? undefined
        : "Name objects, or prefixes.";
    case "kafka":
      return has("ioConfig/topic", "ioConfig/topicPattern") && get(spec, "ioConfig/consumerProperties")
        ? undefined
        : "Name the brokers and a topic.";
    case undefined:
      return undefined;
  }
}
