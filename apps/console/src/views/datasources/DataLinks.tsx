import type { JSX } from "react";
import { Link } from "wouter";

import { path } from "../../api/http";
import { useSession } from "../../api/session";
import { quoteName } from "../../api/sql";

/** The ways on from a datasource that has rows. */
export function DataLinks({ name }: { name: string }): JSX.Element | null {
  const statement = `SELECT *\nFROM ${quoteName(name)}\nLIMIT 100`;
  return useSession().may("read", name) ? (
    <>
      <Link className="button" href={path`/query?text=${statement}`} aria-label={`Query ${name}`}>
        Query
      </Link>
      <Link className="button" href={path`/explore/${name}`} aria-label={`Explore ${name}`}>
        Explore
      </Link>
    </>
  ) : null;
}
