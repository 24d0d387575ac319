import "./explore.css";

import type { JSX } from "react";
import { Link, useRoute } from "wouter";

import { useSql } from "../../api/hooks";
import { path } from "../../api/http";
import { nameIn, navigate } from "../../shell/location";
import { SelectField } from "../../ui/fields";
import { Card, Page } from "../../ui/Page";
import { Empty, Loaded } from "../../ui/states";
import { NoDatasources } from "../datasources/NoDatasources";
import { Exploration } from "./Exploration";
import { useShape } from "./shape";

const NAMES =
  "SELECT TABLE_NAME AS name FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = 'druid' ORDER BY 1";

function Picker(): JSX.Element {
  const names = useSql<{ name: string }>(NAMES);
  return (
    <Card title="Pick a datasource">
      <Loaded query={names} what="the datasources">
        {(rows) =>
          rows.length === 0 ? (
            <NoDatasources />
          ) : (
            <div className="datasource-links">
              {rows.map(({ name }) => (
                <Link key={name} className="button" href={path`/explore/${name}`}>
                  {name}
                </Link>
              ))}
            </div>
          )
        }
      </Loaded>
    </Card>
  );
}

function Switcher({ name }: { name: string }): JSX.Element {
  const names = useSql<{ name: string }>(NAMES, { refetchInterval: 15_000 });
  return (
    <div className="datasource-switcher">
      <SelectField
        label="Datasource"
        options={names.data?.map((row) => row.name) ?? []}
        value={name}
        onChange={(next) => navigate(path`/explore/${next}`)}
      />
    </div>
  );
}

function Datasource({ name }: { name: string }): JSX.Element {
  return (
    <Loaded query={useShape(name)} what="the datasource">
      {(shape) =>
        shape ? (
          <Exploration shape={shape} />
        ) : (
          <Empty title="There is no such datasource, or you may not read it.">
            One that is being loaded appears here with its first rows.{" "}
            <Link href="/explore">Pick another</Link>
          </Empty>
        )
      }
    </Loaded>
  );
}

export function ExploreView(): JSX.Element {
  const [, route] = useRoute("/explore/:name");
  const name = route && nameIn(route.name);
  return (
    <Page title={name ? `Explore ${name}` : "Explore"} actions={name && <Switcher name={name} />}>
      {name ? <Datasource key={name} name={name} /> : <Picker />}
    </Page>
  );
}
