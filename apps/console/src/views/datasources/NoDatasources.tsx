import type { JSX } from "react";
import { Link } from "wouter";

import { useSession } from "../../api/session";
import { Empty } from "../../ui/states";

/** Only a token that may read all of them can tell that there are none. */
export function NoDatasources(): JSX.Element {
  const { may } = useSession();
  const seesAll = may("read", "*");
  return (
    <Empty
      title={seesAll ? "There are no datasources yet." : "There is no datasource that your token may read."}
    >
      {!seesAll && <p>Ask an admin for the right to read one.</p>}
      {may("write") ? (
        <>
          <Link href="/load">Load a file or a stream</Link>. Clean CSV, TSV or JSON needs no settings.
        </>
      ) : (
        seesAll && "Ask an admin for the right to load data."
      )}
    </Empty>
  );
}
