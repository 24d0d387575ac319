import type { JSX } from "react";
import { Link } from "wouter";

import { Page } from "../ui/Page";
import { Empty } from "../ui/states";

export function NoSuchPage(): JSX.Element {
  return (
    <Page title="Not found">
      <Empty title="There is no such page.">
        Choose one from the menu, or go <Link href="/">home</Link>.
      </Empty>
    </Page>
  );
}
