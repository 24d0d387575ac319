// Sends the user's files to the node, which alone decides how they are read.
import { ApiError, refusalOf } from "../../api/http";
import { type JsonObject, parseJson, writeJson } from "../../api/json";
import { forgetToken, storedToken } from "../../api/token";

export const PREVIEW_BYTES = 2 ** 20;

function unreadable(file: File): Error {
  return new Error(`${file.name} cannot be read. If it has changed or moved, choose it again.`);
}

/** Browsers refuse to read a file that has changed since it was chosen. */
export async function bytesOf(file: File, most: number): Promise<Uint8Array<ArrayBuffer>> {
  try {
    return new Uint8Array(await file.slice(0, most).arrayBuffer());
  } catch {
    throw unreadable(file);
  }
}

function base64Of(bytes: Uint8Array): string {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

/** The first bytes of a file, unchanged, as a source that the sampler takes. Text is cut after a whole line. */
export async function startOf(file: File): Promise<JsonObject> {
  const bytes = await bytesOf(file, PREVIEW_BYTES);
  const isCut = file.size > PREVIEW_BYTES;
  const end = (isCut && bytes.lastIndexOf("\n".charCodeAt(0)) + 1) || bytes.length;
  try {
    const carrier = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
    return { type: "inline", data: carrier.decode(bytes.subarray(0, end), { stream: isCut }) };
  } catch {
    return { type: "inline", base64: base64Of(bytes) };
  }
}

/** Resolves to the task's id. It uses XMLHttpRequest, since fetch does not tell how much is sent. */
export async function upload(
  spec: JsonObject,
  files: File[],
  signal: AbortSignal,
  onProgress: (share: number) => void,
): Promise<string> {
  const form = new FormData();
  form.append("spec", writeJson(spec));
  for (const file of files) {
    await bytesOf(file, 1);
    form.append("file", file);
  }
  signal.throwIfAborted();
  const request = new XMLHttpRequest();
  request.open("POST", "./henge/v1/load");
  const token = storedToken();
  if (token) {
    request.setRequestHeader("Authorization", `Bearer ${token}`);
  }
  request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
  signal.addEventListener("abort", () => request.abort());
  await new Promise((resolve) => {
    request.onloadend = resolve;
    request.send(form);
  });
  signal.throwIfAborted();
  if (request.status === 0) {
    throw new ApiError(
      "The upload broke off. Before you try again, see under Ingestion that no task began.",
      0,
    );
  }
  if (request.status === 401) {
    forgetToken();
  }
  if (request.status !== 200) {
    throw refusalOf(request.status, request.getResponseHeader("Content-Type"), request.responseText);
  }
  return (parseJson(request.responseText) as { task: string }).task;
}
