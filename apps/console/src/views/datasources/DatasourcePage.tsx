import type { JSX } from "react";
import { Link } from "wouter";

import { path } from "../../api/http";
import { useSession } from "../../api/session";
import { NoSuchPage } from "../../shell/NoSuchPage";
import { Page } from "../../ui/Page";
import { Empty, Loaded, Loading } from "../../ui/states";
import { PartTabs } from "../../ui/Tabs";
import { Availability } from "./Availability";
import { CompactionTab } from "./compaction/CompactionTab";
import { DataLinks } from "./DataLinks";
import { OverviewTab } from "./OverviewTab";
import { RulesTab } from "./rules/RulesTab";
import { SegmentsTab } from "./segments/SegmentsTab";
import { UnusedTab } from "./segments/UnusedTab";
import { useTotals } from "./totals";

const TABS = [
  ["", "Overview", OverviewTab],
  ["segments", "Segments", SegmentsTab],
  ["unused", "Unused segments", UnusedTab],
  ["rules", "Retention", RulesTab],
  ["compaction", "Compaction", CompactionTab],
] as const;

export function DatasourcePage({ name, tab }: { name: string; tab: string }): JSX.Element {
  const all = useTotals(name);
  const mayRead = useSession().may("read", name);
  const totals = all.data?.find((each) => each.name === name);
  const Tab = TABS.find(([each]) => each === tab)?.[2];
  if (!Tab) {
    return <NoSuchPage />;
  }
  const actions = totals && (
    <>
      <Availability totals={totals} />
      {totals.rows > 0 && <DataLinks name={name} />}
    </>
  );
  return (
    <Page title={name} actions={actions}>
      <Loaded query={all} what="the datasource">
        {() =>
          totals && mayRead ? (
            <>
              <PartTabs
                label="Parts of the datasource"
                href={path`/datasources/${name}`}
                parts={TABS}
                current={tab}
              />
              <Tab totals={totals} />
            </>
          ) : !all.isFetchedAfterMount && all.isFetching ? (
            <Loading what="the datasource" />
          ) : (
            <Empty
              title={mayRead ? "There is no such datasource." : "Your token cannot read this datasource."}
            >
              Choose one of <Link href="/datasources">the datasources</Link>.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
