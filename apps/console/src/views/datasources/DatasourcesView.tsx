import "./datasources.css";

import type { JSX } from "react";
import { Route, Switch } from "wouter";

import { nameIn } from "../../shell/location";
import { NoSuchPage } from "../../shell/NoSuchPage";
import { DatasourceList } from "./DatasourceList";
import { DatasourcePage } from "./DatasourcePage";

export function DatasourcesView(): JSX.Element {
  return (
    <Switch>
      <Route path="/datasources" component={DatasourceList} />
      <Route path="/datasources/:name/:tab?">
        {({ name, tab }) => <DatasourcePage key={name} name={nameIn(name)} tab={tab ?? ""} />}
      </Route>
      <Route component={NoSuchPage} />
    </Switch>
  );
}
