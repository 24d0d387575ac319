// The frame around every view, and the first part of each one's URL.
import { Component, type JSX, type ReactNode, useEffect, useRef } from "react";
import { Link, useLocation } from "wouter";

import { type Session, useSession } from "../api/session";
import { forgetToken } from "../api/token";
import { Problem } from "../ui/states";
import { useTheme } from "../ui/theme";
import { AdminView } from "../views/admin/AdminView";
import { ClusterView } from "../views/cluster/ClusterView";
import { DatasourcesView } from "../views/datasources/DatasourcesView";
import { ExploreView } from "../views/explore/ExploreView";
import { HomeView } from "../views/home/HomeView";
import { IngestionView } from "../views/ingestion/IngestionView";
import { LoadView } from "../views/load/LoadView";
import { QueryView } from "../views/query/QueryView";
import { NoSuchPage } from "./NoSuchPage";
import { Silence } from "./Silence";

interface Section {
  href: string;
  title: string;
  View: () => JSX.Element;
  /** A section that is not listed still opens by its URL, and says what the token lacks. */
  isListed?: (session: Session) => boolean;
}

const SECTIONS: Section[] = [
  { href: "/", title: "Home", View: HomeView },
  { href: "/load", title: "Load data", View: LoadView, isListed: (session) => session.may("write") },
  { href: "/query", title: "Query", View: QueryView },
  { href: "/explore", title: "Explore", View: ExploreView },
  { href: "/datasources", title: "Datasources", View: DatasourcesView },
  { href: "/ingestion", title: "Ingestion", View: IngestionView },
  { href: "/cluster", title: "Cluster", View: ClusterView, isListed: (session) => session.has("monitor") },
  { href: "/admin", title: "Admin", View: AdminView, isListed: (session) => session.isAdmin },
];

/** A fault in one view leaves the way to the others. */
class Containment extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    const { error } = this.state;
    return error ? (
      <Problem error={error} retry={() => this.setState({ error: undefined })} />
    ) : (
      this.props.children
    );
  }
}

export function Shell(): JSX.Element {
  const session = useSession();
  const theme = useTheme();
  const main = useRef<HTMLElement>(null);
  const [location] = useLocation();
  const current = SECTIONS.find(({ href }) => href === `/${location.split("/")[1] ?? ""}`);
  const View = current?.View ?? NoSuchPage;
  const shown = useRef(location);
  useEffect(() => {
    // The link that led here may be gone, and the focus with it.
    if (shown.current !== location && document.activeElement === document.body) {
      main.current?.focus({ preventScroll: true });
    }
    shown.current = location;
  }, [location]);
  return (
    <div className="shell">
      <aside>
        <button type="button" className="skip" onClick={() => main.current?.focus()}>
          Skip to the content
        </button>
        <span className="brand">
          <img src="console/icon.svg" alt="" width={22} height={22} /> Henge
        </span>
        <nav aria-label="Views">
          {SECTIONS.filter(({ isListed }) => isListed?.(session) ?? true).map(({ href, title }) => (
            <Link key={href} href={href} aria-current={href === current?.href ? "page" : undefined}>
              {title}
            </Link>
          ))}
        </nav>
        <footer>
          {session.identity.accessControl && (
            <>
              <span className="muted">Signed in as {session.identity.name}</span>
              <button type="button" onClick={forgetToken}>
                Sign out
              </button>
            </>
          )}
          <button type="button" onClick={theme.toggle}>
            {theme.isDark ? "Light theme" : "Dark theme"}
          </button>
        </footer>
      </aside>
      <main ref={main} tabIndex={-1}>
        <Silence />
        <Containment key={current?.href}>
          <View />
        </Containment>
      </main>
    </div>
  );
}
