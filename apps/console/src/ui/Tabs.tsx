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
