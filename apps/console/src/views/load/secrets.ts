// What of a spec may go into the browser's storage.
import { isObject, type Json } from "../../api/json";

const SECRET =
  /password|secret|token|credential|(access|account|api|private).?key|jaas|keystore\.key|key\.pem|oauthbearer|user\.info|headers$|authorization/i;
const ROW_PARTS = new Set(["data", "dimensionsSpec", "metricsSpec", "transformSpec", "flattenSpec"]);

/** Leaves out passwords, keys, and each URL's login and query. The names of environment variables stay. */
export function withoutSecrets(value: Json): Json {
  if (typeof value === "string") {
    return value.includes("PRIVATE KEY-----")
      ? ""
      : value.replace(/:\/\/[^/]*@/g, "://").replace(/((?:https?|ftp):\/\/[^?]*)\?.*/is, "$1");
  }
  if (Array.isArray(value)) {
    return value.map(withoutSecrets);
  }
  if (!isObject(value)) {
    return value;
  }
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, member = null]): [string, Json][] => {
      if (ROW_PARTS.has(key) || (value.type === "environment" && key.startsWith("variable"))) {
        return [[key, member]];
      }
      const isPointer = isObject(member) && member.type === "environment";
      return SECRET.test(key) && !isPointer ? [] : [[key, withoutSecrets(member)]];
    }),
  );
}
