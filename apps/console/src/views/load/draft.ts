// The load that is being set up. It outlives a visit to another view, and most of it a reload of the tab.
import { useSyncExternalStore } from "react";

import { type Json, type JsonObject, parseJson, writeJson } from "../../api/json";
import { useSession } from "../../api/session";
import { withoutSecrets } from "./secrets";
import { inputKey, sourceOf } from "./sources";
import { changed, type Changes, isSame, textAt } from "./spec";

const KEY = "henge.load";
const MAX_STORED_DATA = 1_000_000;

/** A guess that the user should check. */
export interface Doubt {
  /** As the node names it, such as "timestampSpec.format". */
  setting: string;
  message: string;
  alternatives: string[];
}

export interface Draft {
  /** Whose token it was made with. */
  owner: string;
  /** All that the forms show. */
  spec: JsonObject;
  files: File[];
  /** The spec that was last proposed. A part that still equals it may be proposed anew. */
  proposed: JsonObject;
  /** The format by which its time and columns were found. */
  proposedFor?: Json;
  doubts: Doubt[];
  /** The key of the input that the user has asked to read. */
  connected?: string;
  /** The spec as it is being typed, which may not be JSON yet. */
  typed?: string;
  /** What a reload has lost. */
  loss?: string;
}

function emptyDraft(owner: string): Draft {
  const spec = { type: "index_parallel", spec: { ioConfig: { appendToExisting: true } } };
  return { owner, spec, files: [], proposed: {}, doubts: [] };
}

function store({ owner, spec, files, proposed, proposedFor, doubts, connected, loss }: Draft): void {
  const isLong = textAt(spec, "inputSource/data").length > MAX_STORED_DATA;
  const short = isLong ? changed(spec, { "inputSource/data": undefined }) : spec;
  const safe = withoutSecrets(short);
  const names = sourceOf(spec) === "upload" ? files.map(({ name }) => name).slice(0, 5) : [];
  const losses = [
    names.length > 0 && `A browser does not keep files over a reload. Choose ${names.join(", ")} again.`,
    isLong && "The pasted data was too long to keep over a reload. Paste it again.",
    !isSame(safe, short) &&
      "Passwords, keys, and the login and query of a URL are not kept over a reload. Enter them again.",
  ].filter(Boolean);
  const kept = {
    owner,
    spec: safe,
    proposed: withoutSecrets(proposed),
    proposedFor: withoutSecrets(proposedFor ?? null),
    doubts,
    loss: losses.join(" ") || loss,
    isConnected: losses.length === 0 && connected === inputKey(spec, files),
  };
  try {
    sessionStorage.setItem(KEY, writeJson(kept));
  } catch {
    // The storage is full, and an earlier draft must not come back in this one's place.
    sessionStorage.removeItem(KEY);
  }
}

function restore(owner: string): Draft {
  const kept = parseJson(sessionStorage.getItem(KEY) ?? "null") as (Draft & { isConnected: boolean }) | null;
  return kept?.owner === owner
    ? { ...kept, files: [], connected: kept.isConnected ? inputKey(kept.spec, []) : undefined }
    : emptyDraft(owner);
}

const events = new EventTarget();
let current: Draft | undefined;

function subscribe(listener: () => void): () => void {
  events.addEventListener("change", listener);
  return () => events.removeEventListener("change", listener);
}

function draftOf(owner: string): Draft {
  if (current?.owner !== owner) {
    current = restore(owner);
  }
  return current;
}

export function currentDraft(): Draft {
  return current ?? emptyDraft("");
}

export function isConnected({ spec, files, connected }: Draft): boolean {
  return connected === inputKey(spec, files);
}

export function update(change: (draft: Draft) => Partial<Draft>): void {
  const before = currentDraft();
  const changes = change(before);
  current = { ...before, ...(changes.spec && { typed: undefined }), ...changes };
  store(current);
  events.dispatchEvent(new Event("change"));
}

export function edit(changes: Changes): void {
  update(({ spec }) => ({ spec: changed(spec, changes) }));
}

export function startOver(): void {
  update(({ owner }) => ({ ...emptyDraft(owner), connected: undefined, loss: undefined }));
}

export function useDraft(): Draft {
  const owner = useSession().identity.name;
  return useSyncExternalStore(subscribe, () => draftOf(owner));
}
