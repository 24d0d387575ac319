// What a view shows in place of its data.
import type { UseQueryResult } from "@tanstack/react-query";
import type { JSX, ReactNode } from "react";

import { ApiError } from "../api/http";

/** The children say what to do next. */
export function Empty({ title, children }: { title: string; children: ReactNode }): JSX.Element {
  return (
    <div className="empty">
      <strong>{title}</strong>
      <div>{children}</div>
    </div>
  );
}

export function Loading({ what }: { what: string }): JSX.Element {
  return (
    <p className="loading" role="status">
      Loading {what}…
    </p>
  );
}

const ADVICE: Partial<Record<number, string>> = {
  403: "Ask an admin for the right, or sign in with another token.",
  429: "Wait a moment, and try again.",
  503: "The Cluster view shows which nodes are in contact.",
};

export function Problem({ error, retry }: { error: Error; retry?: () => void }): JSX.Element {
  const advice = error instanceof ApiError ? ADVICE[error.status] : undefined;
  return (
    <div className="problem" role="alert">
      <div>
        <p>{error.message}</p>
        {advice && <p className="muted">{advice}</p>}
      </div>
      {retry && (
        <button type="button" onClick={retry}>
          Try again
        </button>
      )}
    </div>
  );
}

interface LoadedProps<T> {
  query: UseQueryResult<T>;
  /** Such as "the tasks". */
  what: string;
  children: (data: T) => ReactNode;
}

/** When a refresh fails, the last data stays beneath the error. */
export function Loaded<T>({ query, what, children }: LoadedProps<T>): JSX.Element {
  return (
    <>
      {query.error && <Problem error={query.error} retry={() => void query.refetch()} />}
      {query.data === undefined ? !query.error && <Loading what={what} /> : children(query.data)}
    </>
  );
}
