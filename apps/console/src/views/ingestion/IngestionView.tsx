import "./ingestion.css";

import type { JSX, ReactNode } from "react";
import { Route, Switch } from "wouter";

import { nameIn } from "../../shell/location";
import { NoSuchPage } from "../../shell/NoSuchPage";
import { Page } from "../../ui/Page";
import { Tabs } from "../../ui/Tabs";
import { SupervisorList } from "./supervisors/SupervisorList";
import { SupervisorPage } from "./supervisors/SupervisorPage";
import { TaskList } from "./tasks/TaskList";
import { TaskPage } from "./tasks/TaskPage";

const TABS = [
  ["/ingestion", "Supervisors"],
  ["/ingestion/tasks", "Tasks"],
] as const;

function Lists({ current, children }: { current: string; children: ReactNode }): JSX.Element {
  return (
    <Page title="Ingestion">
      <Tabs label="Kinds of ingestion" tabs={TABS} current={current} />
      {children}
    </Page>
  );
}

export function IngestionView(): JSX.Element {
  return (
    <Switch>
      <Route path="/ingestion">
        <Lists current="/ingestion">
          <SupervisorList />
        </Lists>
      </Route>
      <Route path="/ingestion/tasks">
        <Lists current="/ingestion/tasks">
          <TaskList />
        </Lists>
      </Route>
      <Route path="/ingestion/supervisors/:id/:tab?">
        {({ id, tab }) => <SupervisorPage key={id} id={nameIn(id)} tab={tab ?? ""} />}
      </Route>
      <Route path="/ingestion/tasks/:id/:tab?">
        {({ id, tab }) => <TaskPage key={id} id={nameIn(id)} tab={tab ?? ""} />}
      </Route>
      <Route component={NoSuchPage} />
    </Switch>
  );
}
