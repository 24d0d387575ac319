import type { JSX } from "react";
import { Link } from "wouter";

interface TabsProps {
  label: string;
  tabs: readonly (readonly [href: string, title: string])[];
  /** The href of the one that is shown. */
  current: string;
}

/** Links, so that each tab has a URL. */
export function Tabs({ label, tabs, current }: TabsProps): JSX.Element {
  return (
    <nav className="tabs" aria-label={label}>
      {tabs.map(([href, title]) => (
        <Link key={href} href={href} aria-current={href === current ? "page" : undefined}>
          {title}
        </Link>
      ))}
    </nav>
  );
}

interface PartTabsProps {
  label: string;
  /** Of the page, which is also that of the part "". */
  href: string;
  parts: readonly (readonly [part: string, title: string, ...rest: unknown[]])[];
  current: string;
}

/** Tabs whose URLs lie under one page's. */
export function PartTabs({ label, href, parts, current }: PartTabsProps): JSX.Element {
  const hrefOf = (part: string): string => href + (part && `/${part}`);
  return (
    <Tabs
      label={label}
      tabs={parts.map(([part, title]) => [hrefOf(part), title])}
      current={hrefOf(current)}
    />
  );
}
