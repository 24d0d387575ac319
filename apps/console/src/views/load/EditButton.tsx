import type { JSX } from "react";

import type { JsonObject } from "../../api/json";
import { useSession } from "../../api/session";
import { navigate } from "../../shell/location";
import { ActionButton } from "../../ui/Dialog";
import { startOver, update, useDraft } from "./draft";
import { lackOf } from "./sources";
import { textAt } from "./spec";

/** Takes a supervisor's spec into the wizard. */
export function EditButton({ spec }: { spec: JsonObject }): JSX.Element | null {
  const draft = useDraft();
  const open = (): Promise<void> => {
    startOver();
    update(() => ({ spec }));
    navigate("/load/spec");
    return Promise.resolve();
  };
  return useSession().may("write", textAt(spec, "dataSource")) ? (
    <ActionButton
      verb="Edit"
      subject="this spec in the wizard"
      warning={!lackOf(draft.spec, draft.files) && "The load that you have begun there is forgotten."}
      run={open}
    />
  ) : null;
}
