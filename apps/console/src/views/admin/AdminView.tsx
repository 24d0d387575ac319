import type { JSX } from "react";
import { useLocation } from "wouter";

import { NoSuchPage } from "../../shell/NoSuchPage";
import { Page } from "../../ui/Page";
import { Tabs } from "../../ui/Tabs";
import { AuditLog } from "./AuditLog";
import { Rules } from "./Rules";
import { Tokens } from "./Tokens";

const PARTS = [
  { href: "/admin", title: "Tokens", Part: Tokens },
  { href: "/admin/rules", title: "Rules", Part: Rules },
  { href: "/admin/audit", title: "Audit log", Part: AuditLog },
];

export function AdminView(): JSX.Element {
  const [location] = useLocation();
  const current = PARTS.find(({ href }) => href === location);
  if (!current) {
    return <NoSuchPage />;
  }
  return (
    <Page title="Admin">
      <Tabs
        label="Parts of administration"
        tabs={PARTS.map(({ href, title }) => [href, title])}
        current={location}
      />
      <current.Part />
    </Page>
  );
}
