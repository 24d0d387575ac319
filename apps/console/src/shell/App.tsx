import { useQuery } from "@tanstack/react-query";
import { type JSX, useEffect } from "react";
import { Router } from "wouter";

import { queryClient } from "../api/hooks";
import { ApiError, call } from "../api/http";
import { type Identity, IdentityContext, WHOAMI_ROUTE } from "../api/session";
import { storedToken, tokenEvents } from "../api/token";
import { Loaded } from "../ui/states";
import { useRouterLocation } from "./location";
import { Shell } from "./Shell";
import { SignIn } from "./SignIn";

/** Null if the node wants a token. */
async function askIdentity(): Promise<Identity | null> {
  try {
    return await call<Identity>(WHOAMI_ROUTE, { token: storedToken() ?? "" });
  } catch (error) {
    if (error instanceof ApiError && error.status === 401) {
      return null;
    }
    throw error;
  }
}

/** Nothing that one token has read is shown to the next. */
function startAfresh(): void {
  queryClient.removeQueries({ predicate: (query) => query.queryKey[0] !== WHOAMI_ROUTE });
  void queryClient.invalidateQueries({ queryKey: [WHOAMI_ROUTE] });
}

export function App(): JSX.Element {
  // Asking without a token again and again would fill the audit log with refusals.
  const identity = useQuery({
    queryKey: [WHOAMI_ROUTE],
    queryFn: askIdentity,
    refetchInterval: ({ state }) => (state.data === null ? false : state.data ? 30_000 : 3000),
  });
  useEffect(() => {
    tokenEvents.addEventListener("change", startAfresh);
    return () => tokenEvents.removeEventListener("change", startAfresh);
  }, []);

  if (!identity.data) {
    return (
      <main className="alone">
        <Loaded query={identity} what="the console">
          {() => <SignIn />}
        </Loaded>
      </main>
    );
  }
  return (
    <IdentityContext value={identity.data}>
      <Router hook={useRouterLocation} hrefs={(href: string) => `#${href}`}>
        <Shell />
      </Router>
    </IdentityContext>
  );
}
