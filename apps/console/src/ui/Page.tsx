import { type JSX, type ReactNode, useEffect } from "react";

interface PageProps {
  title: string;
  /** Beside the title. */
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, actions, children }: PageProps): JSX.Element {
  useEffect(() => {
    document.title = `${title} · Henge`;
  }, [title]);
  return (
    <>
      <header className="heading">
        <h1>{title}</h1>
        <div className="row">{actions}</div>
      </header>
      {children}
    </>
  );
}

export function Card({ title, actions, children }: PageProps): JSX.Element {
  return (
    <section className="card" aria-label={title}>
      <header className="heading">
        <h2>{title}</h2>
        <div className="row">{actions}</div>
      </header>
      {children}
    </section>
  );
}

export function Figures({ figures }: { figures: [label: string, value: ReactNode][] }): JSX.Element {
  return (
    <dl className="figures">
      {figures.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export type Tone = "good" | "warning" | "bad" | "busy" | "plain";

export function Badge({ tone, children }: { tone: Tone; children: ReactNode }): JSX.Element {
  return <span className={`badge ${tone}`}>{children}</span>;
}
