// Calls to the node that served the page.
import { isObject, type Json, type JsonObject, parseJson, writeJson } from "./json";
import { forgetToken, storedToken } from "./token";

export class ApiError extends Error {
  /** The status is 0 if the node gave no answer. The context has an error's place in SQL. */
  constructor(
    message: string,
    readonly status: number,
    readonly context: JsonObject = {},
  ) {
    super(message);
  }
}

export interface CallOptions {
  method?: "GET" | "POST" | "PUT" | "DELETE";
  /** A form, a file or a string goes as it is, and anything else as JSON. */
  body?: unknown;
  signal?: AbortSignal;
  /** In place of the stored one. */
  token?: string;
}

/** A tag for a path or URL, which keeps each name one segment. */
export function path(parts: TemplateStringsArray, ...names: (string | number)[]): string {
  return String.raw({ raw: parts }, ...names.map(encodeURIComponent));
}

/** A SQL task has its error within its status, and the sampler has it as text. */
function errorIn(answer: Json | undefined, status: number): ApiError | undefined {
  if (typeof answer === "string") {
    return new ApiError(answer, status);
  }
  if (!isObject(answer)) {
    return undefined;
  }
  return typeof answer.errorMessage === "string"
    ? new ApiError(answer.errorMessage, status, isObject(answer.context) ? answer.context : {})
    : errorIn(answer.error, status);
}

export function refusalOf(status: number, contentType: string | null, text: string): ApiError {
  const stated = text && contentType === "application/json" ? errorIn(parseJson(text), status) : undefined;
  return stated ?? new ApiError(text.trim() || `The node answered with status ${status}.`, status);
}

/** Resolves once the head of a successful answer has come. Throws ApiError, unless it was aborted. */
export async function send(route: string, options: CallOptions = {}): Promise<Response> {
  const { body, signal, token = storedToken() } = options;
  const isRaw = body instanceof FormData || body instanceof Blob;
  const headers = new Headers(token ? { Authorization: `Bearer ${token}` } : {});
  if (body !== undefined && !isRaw) {
    headers.set("Content-Type", "application/json");
  }
  let response: Response;
  try {
    // The route is relative, so that a proxy may serve the console under a path.
    response = await fetch(`.${route}`, {
      method: options.method ?? (body === undefined ? "GET" : "POST"),
      body: body === undefined || isRaw || typeof body === "string" ? body : writeJson(body),
      headers,
      signal,
      // Otherwise the browser answers a 401 with a password box of its own.
      credentials: "omit",
    });
  } catch (error) {
    throw signal?.aborted ? error : new ApiError("Henge does not answer. Check that the node is running.", 0);
  }
  if (response.ok) {
    return response;
  }
  if (response.status === 401 && options.token === undefined) {
    forgetToken();
  }
  throw refusalOf(response.status, response.headers.get("Content-Type"), await response.text());
}

/** The caller states the answer's type, which is not checked. An empty answer is null. */
export async function call<T = Json>(route: string, options: CallOptions = {}): Promise<T> {
  const text = await (await send(route, options)).text();
  return (text ? parseJson(text) : null) as T;
}

export function isMissing(error: unknown): boolean {
  return error instanceof ApiError && error.status === 404;
}

/** Null if the node has no such thing. */
export function callIfPresent<T>(route: string, signal: AbortSignal): Promise<T | null> {
  return call<T>(route, { signal }).catch((error: unknown) => {
    if (isMissing(error)) {
      return null;
    }
    throw error;
  });
}
