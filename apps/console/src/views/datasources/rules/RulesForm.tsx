import { useMutation } from "@tanstack/react-query";
import { type JSX, useId, useState } from "react";

import { queryClient, useJson } from "../../../api/hooks";
import { call, path } from "../../../api/http";
import { COORDINATOR } from "../../../api/routes";
import { useSession } from "../../../api/session";
import { Button } from "../../../ui/Button";
import { FormDialog } from "../../../ui/Dialog";
import { Badge } from "../../../ui/Page";
import { Problem } from "../../../ui/states";
import { RuleFields } from "./RuleFields";
import { RuleList } from "./RuleList";
import { type Draft, draftOf, reachable, ruleOf } from "./rules";

interface FormProps {
  /** A datasource, or _default. */
  name: string;
  rules: Draft[];
  /** The rules that are tested after these. */
  later: Draft[];
  /** Whose data they decide on. */
  subject: string;
  onClose: () => void;
}

export function RulesForm({ name, rules, later, subject, onClose }: FormProps): JSX.Element {
  const [drafts, setDrafts] = useState(rules);
  const [isAsking, setAsking] = useState(false);
  const tierList = useId();
  const tiers = useJson<string[]>(`${COORDINATOR}/tiers`, {
    enabled: useSession().has("monitor"),
    refetchInterval: false,
  });
  const post = async (): Promise<void> => {
    await call(COORDINATOR + path`/rules/${name}`, { body: drafts.map(ruleOf) });
    await queryClient.invalidateQueries({ queryKey: ["rules"] });
    onClose();
  };
  const save = useMutation({ mutationFn: post });
  const inForce = reachable([...drafts, ...later]);
  const add = (): void => {
    const key = Math.max(-1, ...drafts.map((draft) => draft.key)) + 1;
    setDrafts([...drafts, draftOf({ type: "loadByPeriod" }, key)]);
  };
  const mover = (draft: Draft, from: number, to: number, title: string): JSX.Element => (
    <Button
      type="button"
      disabled={!drafts[to]}
      onClick={() => setDrafts(drafts.toSpliced(from, 1).toSpliced(to, 0, draft))}
    >
      {title}
    </Button>
  );
  return (
    <>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          if (inForce.some(({ action }) => action === "drop")) {
            save.reset();
            setAsking(true);
          } else {
            save.mutate();
          }
        }}
      >
        {drafts.map((draft, at) => (
          <fieldset key={draft.key} className="rule-form stack" aria-label={`Rule ${at + 1}`}>
            <div className="heading">
              <h3>
                Rule {at + 1} {at >= inForce.length && <Badge tone="warning">never reached</Badge>}
              </h3>
              <div className="row">
                {mover(draft, at, at - 1, "Up")}
                {mover(draft, at, at + 1, "Down")}
                <button type="button" onClick={() => setDrafts(drafts.toSpliced(at, 1))}>
                  Remove
                </button>
              </div>
            </div>
            <RuleFields
              draft={draft}
              tierList={tierList}
              onChange={(changes) => setDrafts(drafts.with(at, { ...draft, ...changes }))}
            />
          </fieldset>
        ))}
        <datalist id={tierList}>
          {tiers.data?.map((tier) => (
            <option key={tier}>{tier}</option>
          ))}
        </datalist>
        {save.error && <Problem error={save.error} />}
        <div className="heading">
          <button type="button" onClick={add}>
            Add a rule
          </button>
          <div className="row">
            <button type="button" onClick={onClose}>
              Cancel
            </button>
            <Button className="primary" disabled={save.isPending}>
              Save
            </Button>
          </div>
        </div>
      </form>
      {isAsking && (
        <FormDialog
          title="Save rules that can drop data?"
          verb="Save and drop"
          isDestructive
          run={post}
          onClose={() => setAsking(false)}
        >
          <p>These rules apply at once to {subject}:</p>
          <RuleList rules={inForce} />
          <p>
            Dropped segments become unused, and queries stop seeing them. Changing the rules back does not
            bring them back; marking them used again does.
          </p>
        </FormDialog>
      )}
    </>
  );
}
