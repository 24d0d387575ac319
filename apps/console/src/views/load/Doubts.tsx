// The node's guesses, each until the user has settled it.
import type { JSX } from "react";

import { formatValue } from "../../ui/format";
import { type Doubt, type Draft, update, useDraft } from "./draft";
import { TIME_FORMAT } from "./severalFiles";
import { changed, get, isSame } from "./spec";

const settingOf = (doubt: Doubt): string => doubt.setting.replaceAll(".", "/");
const isOfColumns = (doubt: Doubt): boolean => doubt.setting.startsWith("dimensionsSpec");

function openDoubts({ doubts, spec, proposed }: Draft): Doubt[] {
  const isUntouched = (setting: string): boolean => isSame(get(spec, setting), get(proposed, setting));
  return doubts.filter((doubt) => {
    // The count of bad rows holds only for the spec that it was made with.
    if (doubt.setting.startsWith("tuningConfig")) {
      return ["inputFormat", "timestampSpec", "transformSpec", "dimensionsSpec"].every(isUntouched);
    }
    const isOfTime = doubt.setting.startsWith("timestampSpec");
    return (
      isOfColumns(doubt) ||
      (isUntouched(settingOf(doubt)) && (!isOfTime || isUntouched("timestampSpec/column")))
    );
  });
}

/** A wrong guess of day or month first would store wrong times without any error. */
export function mustChooseTimeFormat(draft: Draft): boolean {
  return openDoubts(draft).some(({ setting }) => setting === TIME_FORMAT);
}

function settle(doubt: Doubt, alternative?: string): void {
  const changes = {
    [settingOf(doubt)]: alternative,
    ...(doubt.setting === "timestampSpec.column" && { "timestampSpec/format": "auto" }),
  };
  update(({ doubts, spec }) => ({
    doubts: doubts.filter((each) => each !== doubt),
    ...(alternative !== undefined && { spec: changed(spec, changes) }),
  }));
}

/** Shows those whose setting begins with `about`. */
export function Doubts({ about }: { about: string }): JSX.Element[] {
  const draft = useDraft();
  return openDoubts(draft)
    .filter(({ setting }) => setting.startsWith(about))
    .map((doubt, at) => {
      const alternatives = isOfColumns(doubt) ? [] : doubt.alternatives;
      const guess = get(draft.spec, settingOf(doubt));
      return (
        <div className="notice" role="note" key={at}>
          <p>
            {doubt.message.replace(/\.$/, "")}.
            {doubt.setting === TIME_FORMAT && " Choose the one that is meant, before you load."}
          </p>
          <div className="row end">
            <button type="button" onClick={() => settle(doubt)}>
              {alternatives.length > 0 && guess ? `Keep ${formatValue(guess)}` : "Dismiss"}
            </button>
            {alternatives.map((each) => (
              <button type="button" key={each} onClick={() => settle(doubt, each)}>
                Use {each.replace("\t", "tab")}
              </button>
            ))}
          </div>
        </div>
      );
    });
}
