// Reading from the node, again and again while a view is open.
import { type keepPreviousData, QueryClient, useQuery, type UseQueryResult } from "@tanstack/react-query";

import { ApiError, call } from "./http";
import { sqlObjects } from "./sql";

export const REFRESH_MS = 3000;

export const queryClient = new QueryClient({
  defaultOptions: {
    // The node may well be on this machine while the browser thinks that it is offline.
    queries: {
      networkMode: "always",
      retry: false,
      refetchInterval: REFRESH_MS,
      // Each refusal goes into the audit log, so only the user asks again.
      enabled: ({ state }) => !(state.error instanceof ApiError && state.error.status === 403),
    },
    mutations: { networkMode: "always" },
  },
});

export interface ReadOptions {
  enabled?: boolean;
  /** In milliseconds, or false for never. */
  refetchInterval?: number | false;
  /** Shows the last page until the next has come. */
  placeholderData?: typeof keepPreviousData;
}

export function useJson<T>(route: string, options: ReadOptions = {}): UseQueryResult<T> {
  return useQuery({ queryKey: [route], queryFn: ({ signal }) => call<T>(route, { signal }), ...options });
}

export function useSql<Row>(query: string, options: ReadOptions = {}): UseQueryResult<Row[]> {
  return useQuery({
    queryKey: ["sql", query],
    queryFn: ({ signal }) => sqlObjects<Row>(query, signal),
    ...options,
  });
}
