// What the browser keeps of the editor, apart for each signed-in name. Nothing with a password is kept.
import { useState } from "react";

import { parseJson, writeJson } from "../../api/json";
import { useSession } from "../../api/session";
import { useParameters } from "../../shell/location";
import { mayHoldSecret } from "./statement";

export interface Entry {
  text: string;
  time: number;
}

const MOST_ENTRIES = 50;
const LONGEST_TEXT = 20_000;

function mayKeep(text: string): boolean {
  return text.length <= LONGEST_TEXT && !mayHoldSecret(text);
}

interface EditorText {
  text: string;
  edit: (text: string) => void;
  /** Puts the text into the URL, if it may be there. */
  share: () => void;
}

/** The URL has the text that was opened or run. An edit is a step on from it, so that Back returns to it. */
export function useEditorText(): EditorText {
  const key = `henge.draft.${useSession().identity.name}`;
  const [parameters, change] = useParameters();
  const [draft, setDraft] = useState(() => sessionStorage.getItem(key) ?? "");
  const linked = parameters.get("text")?.replace(/\r\n?/g, "\n");
  const text = linked ?? draft;
  const keep = (next: string): void => {
    setDraft(next);
    sessionStorage.setItem(key, mayKeep(next) ? next : "");
  };
  return {
    text,
    edit: (next) => {
      keep(next);
      if (linked !== undefined) {
        change({ text: undefined });
      }
    },
    share: () => {
      keep(text);
      change({ text: mayKeep(text) ? text : undefined }, { replace: true });
    },
  };
}

export interface History {
  /** The latest first. */
  entries: Entry[];
  add: (text: string) => void;
  clear: () => void;
}

export function useHistory(): History {
  const key = `henge.history.${useSession().identity.name}`;
  // Another tab may have added to it.
  const stored = (): Entry[] => parseJson(localStorage.getItem(key) ?? "[]") as unknown as Entry[];
  const [entries, setEntries] = useState(stored);
  const store = (next: Entry[]): void => {
    setEntries(next);
    localStorage.setItem(key, writeJson(next));
  };
  return {
    entries,
    add: (text) => {
      if (mayKeep(text)) {
        const others = stored().filter((entry) => entry.text !== text);
        store([{ text, time: Date.now() }, ...others].slice(0, MOST_ENTRIES));
      }
    },
    clear: () => store([]),
  };
}
