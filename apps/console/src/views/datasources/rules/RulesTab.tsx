import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { type JSX, type ReactNode, useRef, useState } from "react";

import { call, path } from "../../../api/http";
import { COORDINATOR } from "../../../api/routes";
import { useSession } from "../../../api/session";
import { Card } from "../../../ui/Page";
import { Loaded } from "../../../ui/states";
import type { Totals } from "../totals";
import { RuleList } from "./RuleList";
import { type Draft, draftOf, type Rule } from "./rules";
import { RulesForm } from "./RulesForm";

const DEFAULT = "_default";

/** A token that cannot read _default sees those rules after a datasource's own. */
function useRules(name: string): UseQueryResult<{ own: Draft[]; defaults: Draft[] }> {
  const route = COORDINATOR + path`/rules/${name}`;
  return useQuery({
    queryKey: ["rules", name],
    queryFn: async ({ signal }) => {
      const [own, full] = await Promise.all([
        call<Rule[]>(route, { signal }),
        call<Rule[]>(`${route}?full`, { signal }),
      ]);
      return { own: own.map(draftOf), defaults: full.slice(own.length).map(draftOf) };
    },
  });
}

interface CardProps {
  title: string;
  name: string;
  rules: Draft[];
  earlier?: Draft[];
  later?: Draft[];
  children: ReactNode;
}

function RulesCard({ title, name, rules, earlier, later = [], children }: CardProps): JSX.Element {
  const session = useSession();
  const [isEditing, setEditing] = useState(false);
  const opener = useRef<HTMLButtonElement>(null);
  const mayEdit = name === DEFAULT ? session.isAdmin : session.may("admin", name);
  const edit = mayEdit && (
    <button
      type="button"
      ref={opener}
      aria-label={`Edit the ${title.toLowerCase()}`}
      aria-expanded={isEditing}
      onClick={() => setEditing(true)}
    >
      Edit
    </button>
  );
  return (
    <Card title={title} actions={edit}>
      <p className="muted">{children}</p>
      {isEditing ? (
        <RulesForm
          name={name}
          rules={rules}
          later={later}
          subject={name === DEFAULT ? "every datasource, after its own rules" : name}
          onClose={() => {
            setEditing(false);
            opener.current?.focus();
          }}
        />
      ) : rules.length > 0 ? (
        <RuleList rules={rules} earlier={earlier} />
      ) : (
        <p>There are none.</p>
      )}
    </Card>
  );
}

function Defaults({ rules, earlier }: { rules: Draft[]; earlier?: Draft[] }): JSX.Element {
  return (
    <RulesCard title="Default rules" name={DEFAULT} rules={rules} earlier={earlier}>
      They apply to every datasource, after its own rules. A segment that matches no rule stays.
    </RulesCard>
  );
}

export function DefaultRulesCard(): JSX.Element {
  return (
    <Loaded query={useRules(DEFAULT)} what="the default rules">
      {({ own }) => <Defaults rules={own} />}
    </Loaded>
  );
}

export function RulesTab({ totals: { name } }: { totals: Totals }): JSX.Element {
  return (
    <Loaded query={useRules(name)} what="the rules">
      {({ own, defaults }) => (
        <>
          <RulesCard title="Own rules" name={name} rules={own} later={defaults}>
            The first rule that matches a segment decides whether it is kept, and how many replicas each tier
            has. To keep only recent data, load the latest period and then drop everything.
          </RulesCard>
          <Defaults rules={defaults} earlier={own} />
        </>
      )}
    </Loaded>
  );
}
