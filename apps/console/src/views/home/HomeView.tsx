import type { JSX } from "react";
import { Link } from "wouter";

import { useSession } from "../../api/session";
import { Page } from "../../ui/Page";
import { DatasourcesCard } from "./DatasourcesCard";
import { HealthCard } from "./HealthCard";
import { IngestingCard } from "./IngestingCard";

export function HomeView(): JSX.Element {
  const mayLoad = useSession().may("write");
  const actions = (
    <>
      <Link className="button" href="/query">
        Write a query
      </Link>
      {mayLoad && (
        <Link className="button primary" href="/load">
          Load data
        </Link>
      )}
    </>
  );
  return (
    <Page title="Home" actions={actions}>
      <HealthCard />
      <div className="columns">
        <DatasourcesCard />
        <IngestingCard />
      </div>
    </Page>
  );
}
