import type { JSX } from "react";
import { useLocation } from "wouter";

import { NoSuchPage } from "../../shell/NoSuchPage";
import { Page } from "../../ui/Page";
import { Tabs } from "../../ui/Tabs";
import { ActorTree } from "./ActorTree";
import { NodesCard, TiersCard } from "./Capacity";
import { ReplicasCard } from "./ReplicasCard";

const TABS = [
  ["/cluster", "Nodes and capacity"],
  ["/cluster/actors", "Actors"],
] as const;

export function ClusterView(): JSX.Element {
  const [location] = useLocation();
  if (!TABS.some(([href]) => href === location)) {
    return <NoSuchPage />;
  }
  return (
    <Page title="Cluster">
      <Tabs label="Parts of the cluster" tabs={TABS} current={location} />
      {location === "/cluster/actors" ? (
        <ActorTree />
      ) : (
        <>
          <NodesCard />
          <TiersCard />
          <ReplicasCard />
        </>
      )}
    </Page>
  );
}
