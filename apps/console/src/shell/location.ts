// A view's URL is all after the #, parameters too, so that the node serves one page for every view.
import { useMemo, useSyncExternalStore } from "react";
import type { BaseLocationHook } from "wouter";

function subscribe(listener: () => void): () => void {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

function useHashParts(): [path: string, search: string] {
  const hash = useSyncExternalStore(subscribe, () => location.hash.slice(1));
  const mark = hash.includes("?") ? hash.indexOf("?") : hash.length;
  return [hash.slice(0, mark) || "/", hash.slice(mark + 1)];
}

export function navigate(to: string, options: { replace?: boolean } = {}): void {
  const isOtherView = `#${to}`.split("?")[0] !== location.hash.split("?")[0];
  history[options.replace ? "replaceState" : "pushState"](null, "", `#${to}`);
  dispatchEvent(new HashChangeEvent("hashchange"));
  if (isOtherView) {
    scrollTo(0, 0);
  }
}

/** The router decodes a path only in part, so it gets the escapes escaped, and `nameIn` decodes them whole. */
export const useRouterLocation: BaseLocationHook = () => [useHashParts()[0].replaceAll("%", "%25"), navigate];

/** Of a parameter of a route. */
export function nameIn(parameter: string): string {
  return (
    new URLSearchParams(`name=${parameter.replaceAll("+", "%2B").replaceAll("&", "%26")}`).get("name") ?? ""
  );
}

type Changes = Record<string, string | string[] | undefined>;

/** The view's parameters, and a way to change some. One that is undefined or empty is removed. */
export function useParameters(): [
  URLSearchParams,
  (changes: Changes, options?: { replace?: boolean }) => void,
] {
  const [path, search] = useHashParts();
  const parameters = useMemo(() => new URLSearchParams(search), [search]);
  const change = (changes: Changes, options?: { replace?: boolean }): void => {
    const next = new URLSearchParams(search);
    for (const [name, values] of Object.entries(changes)) {
      next.delete(name);
      for (const value of [values ?? []].flat().filter(Boolean)) {
        next.append(name, value);
      }
    }
    const text = next.toString();
    navigate(text ? `${path}?${text}` : path, options);
  };
  return [parameters, change];
}
