import type { JSX } from "react";

import { useJson } from "../../../api/hooks";
import { isMissing, path } from "../../../api/http";
import type { JsonObject } from "../../../api/json";
import { NoSuchPage } from "../../../shell/NoSuchPage";
import { Page } from "../../../ui/Page";
import { Loaded } from "../../../ui/states";
import { PartTabs } from "../../../ui/Tabs";
import { EditButton } from "../../load/EditButton";
import { Missing } from "../Missing";
import { OnwardLinks } from "../rows";
import { SpecCard } from "../SpecCard";
import { ResetAndStopButtons, StateBadge, SuspendButton } from "./controls";
import { RejectsTab } from "./RejectsTab";
import { supervisorRoute, useCourse } from "./status";
import { StatusTab } from "./StatusTab";

function SpecTab({ id }: { id: string }): JSX.Element {
  return (
    <Loaded query={useJson<JsonObject>(supervisorRoute(id))} what="the spec">
      {(spec) => <SpecCard spec={spec} action={<EditButton spec={spec} />} />}
    </Loaded>
  );
}

const TABS = [
  ["", "Status", StatusTab],
  ["rejects", "Rejected rows", RejectsTab],
  ["spec", "Spec", SpecTab],
] as const;

export function SupervisorPage({ id, tab }: { id: string; tab: string }): JSX.Element {
  const course = useCourse(id);
  const Tab = TABS.find(([each]) => each === tab)?.[2];
  if (!Tab) {
    return <NoSuchPage />;
  }
  if (isMissing(course.error)) {
    return <Missing id={id} kind="supervisor" />;
  }
  const status = course.data?.status;
  const actions = status && (
    <>
      <StateBadge of={status} />
      <OnwardLinks name={status.dataSource} />
      <SuspendButton id={id} state={status} />
      <ResetAndStopButtons id={id} state={status} />
    </>
  );
  return (
    <Page title={id} actions={actions}>
      <PartTabs
        label="Parts of the supervisor"
        href={path`/ingestion/supervisors/${id}`}
        parts={TABS}
        current={tab}
      />
      <Loaded query={course} what="the supervisor">
        {(data) => <Tab id={id} course={data} />}
      </Loaded>
    </Page>
  );
}
