// Who is signed in. The node enforces rights; views ask only so as not to offer what it would refuse.
import { createContext, use } from "react";

export const WHOAMI_ROUTE = "/henge/v1/whoami";

export type Right = "read" | "write" | "admin";
export type Privilege = "monitor" | "sources" | "javascript";

export interface Identity extends Record<Right, string[]> {
  accessControl: boolean;
  name: string;
  address: string;
  privileges: Privilege[];
}

export const IdentityContext = createContext<Identity | null>(null);

export interface Session {
  identity: Identity;
  isAdmin: boolean;
  /** Without a datasource, on any at all. */
  may: (right: Right, datasource?: string) => boolean;
  has: (privilege: Privilege) => boolean;
}

function matches(pattern: string, name: string): boolean {
  return pattern.endsWith("*") ? name.startsWith(pattern.slice(0, -1)) : name === pattern;
}

export function useSession(): Session {
  const identity = use(IdentityContext);
  if (!identity) {
    throw new Error("A view is shown outside the shell");
  }
  return {
    identity,
    isAdmin: identity.admin.includes("*"),
    may: (right, datasource) =>
      [...identity[right], ...identity.admin].some(
        (pattern) => datasource === undefined || matches(pattern, datasource),
      ),
    has: (privilege) => identity.privileges.includes(privilege),
  };
}
