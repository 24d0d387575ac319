// Asks the node how to read the input, and takes its answer into the parts that the user has not set.
import { call, path } from "../../api/http";
import { currentDraft, type Doubt, type Draft, isConnected, update } from "./draft";
import { bytesOf, PREVIEW_BYTES, startOf } from "./files";
import { type Proposal, unite } from "./severalFiles";
import { inputKey, inputOf, sourceOf } from "./sources";
import { changed, CONSTANT_TIME, get, hasParser, isSame, textAt } from "./spec";

const ROUTE = "/henge/v1/propose";
const PARTS = ["dataSource", "inputFormat", "timestampSpec", "dimensionsSpec", "granularitySpec"];
const FULL_SAMPLE_ROWS = 20_000;
const FEW_BYTES = 8 * 2 ** 20;
const MOST_BYTES = 63 * 2 ** 20;
const MOST_FILES = 20;

const ONLY_THE_START: Doubt = {
  setting: "dimensionsSpec.dimensions",
  message: "Only the start of the input was read. Fields that first come later will be lost",
  alternatives: [],
};

const OLD_COLUMNS: Doubt = {
  ...ONLY_THE_START,
  message: "The columns are those that you set for another input. Check them, or discard these settings",
};

/** The node says so itself only if it stopped before the end of what it was sent. */
function ofTheStart(proposal: Proposal): Proposal {
  const isSaid = proposal.ambiguities.some(({ message }) => message.startsWith("Only "));
  return isSaid ? proposal : { ...proposal, ambiguities: [...proposal.ambiguities, ONLY_THE_START] };
}

async function proposeForFile(file: File): Promise<Proposal> {
  const ask = async (most: number): Promise<Proposal> =>
    call<Proposal>(path`/henge/v1/propose?file=${file.name}`, {
      body: new Blob([await bytesOf(file, most)]),
    });
  if (file.size > FEW_BYTES) {
    // Unless the sample is full before the cut, the node takes the cut for a fault of the file.
    const early = await ask(FEW_BYTES).catch(() => undefined);
    if (early && early.rowsSampled >= FULL_SAMPLE_ROWS) {
      return early;
    }
  }
  const proposal = await ask(MOST_BYTES);
  return file.size > MOST_BYTES ? ofTheStart(proposal) : proposal;
}

async function proposeForFiles(files: File[]): Promise<Proposal> {
  const proposals: [string, Proposal][] = [];
  for (const file of files.slice(0, MOST_FILES)) {
    try {
      proposals.push([file.name, await proposeForFile(file)]);
    } catch (error) {
      if (error instanceof Error && !error.message.includes(file.name)) {
        error.message = `${file.name}: ${error.message}`;
      }
      throw error;
    }
  }
  const united = unite(proposals);
  if (files.length > MOST_FILES) {
    const message = `Only the first ${MOST_FILES} files were read. Fields that only the others have will be lost`;
    united.ambiguities.push({ ...ONLY_THE_START, message });
  }
  return united;
}

/** Undefined if the input cannot be sent along with a format. */
async function proposeForFormat({ spec, files }: Draft): Promise<Proposal | undefined> {
  const inputFormat = get(spec, "inputFormat");
  if (sourceOf(spec) !== "upload") {
    return call(ROUTE, { body: { ...inputOf(spec), inputFormat } });
  }
  const delegates = await Promise.all(files.slice(0, MOST_FILES).map(startOf));
  // A proposal reads so far that it would take the cut in a compressed file for damage.
  if (delegates.some((start, at) => "base64" in start && (files[at]?.size ?? 0) > PREVIEW_BYTES)) {
    return undefined;
  }
  const inputSource = { type: "combining", delegates };
  const dataSource = textAt(spec, "dataSource") || undefined;
  const proposal = await call<Proposal>(ROUTE, { body: { inputSource, inputFormat, dataSource } });
  const isCut = files.length > MOST_FILES || files.some(({ size }) => size > PREVIEW_BYTES);
  return isCut ? ofTheStart(proposal) : proposal;
}

async function propose(draft: Draft): Promise<Proposal | undefined> {
  if (isUsers(draft, "inputFormat")) {
    return proposeForFormat(draft);
  }
  return sourceOf(draft.spec) === "upload"
    ? proposeForFiles(draft.files)
    : call(ROUTE, { body: inputOf(draft.spec) });
}

function isUsers({ spec, proposed }: Draft, part: string): boolean {
  return get(spec, part) !== undefined && !isSame(get(spec, part), get(proposed, part));
}

function adopt({ spec: offered, ambiguities }: Proposal, parts: string[]): void {
  update((draft) => {
    const free = parts.filter((part) => !isUsers(draft, part));
    const changes = Object.fromEntries(free.map((part) => [part, get(offered, part)]));
    const isOfUsers = ({ setting }: Doubt): boolean =>
      PARTS.some((part) => setting.startsWith(part) && isUsers(draft, part));
    return {
      spec: changed(draft.spec, changes),
      proposed: changed(draft.proposed, changes),
      proposedFor: get(offered, "inputFormat"),
      doubts: ambiguities.filter((doubt) => !isOfUsers(doubt)),
    };
  });
}

/** Whether the columns were proposed for other input than the draft has now. */
export function isOutdated(draft: Draft): boolean {
  return !isConnected(draft) && canPropose(draft) && !isUsers(draft, "dimensionsSpec");
}

function canPropose(draft: Draft): boolean {
  const { spec } = draft;
  // A pasted spec that lists no dimensions means all fields.
  const hasOwnColumns = isUsers(draft, "dimensionsSpec") || !get(spec, "dimensionsSpec");
  const isComplete = isUsers(draft, "timestampSpec") && hasOwnColumns && get(spec, "inputFormat");
  return (
    sourceOf(spec) !== undefined && !hasParser(spec) && !get(spec, "ioConfig/topicPattern") && !isComplete
  );
}

/** Where nothing can be proposed, the user starts from a spec that keeps every field. */
export function startByHand(): void {
  const spec = changed(
    {},
    {
      dataSource: "events",
      inputFormat: { type: "csv", findColumnsFromHeader: true },
      timestampSpec: CONSTANT_TIME,
      dimensionsSpec: { useSchemaDiscovery: true },
      granularitySpec: { segmentGranularity: "day", queryGranularity: "none", rollup: false },
    },
  );
  adopt({ spec, ambiguities: [], rowsSampled: 0 }, PARTS);
  update((draft) => ({ connected: inputKey(draft.spec, draft.files), loss: undefined }));
}

/** Reads the input that the draft names. */
export async function connect(): Promise<void> {
  const draft = currentDraft();
  const key = inputKey(draft.spec, draft.files);
  const proposal = canPropose(draft) ? await propose(draft) : undefined;
  const { spec, files } = currentDraft();
  if (inputKey(spec, files) !== key) {
    return;
  }
  if (proposal) {
    adopt(proposal, PARTS);
  } else if (sourceOf(spec) && !get(spec, "timestampSpec")) {
    startByHand();
  }
  const hasOldColumns = (draft.connected ?? key) !== key && isUsers(draft, "dimensionsSpec");
  update(({ doubts }) => ({
    connected: key,
    loss: undefined,
    doubts: hasOldColumns ? [...new Set([...doubts, OLD_COLUMNS])] : doubts,
  }));
}

/** Another format gives other fields, so the time and the columns are proposed for it. */
export async function followFormat(): Promise<void> {
  const draft = currentDraft();
  const isNew = !isSame(get(draft.spec, "inputFormat"), draft.proposedFor);
  const proposal = isNew && isConnected(draft) && canPropose(draft) && (await proposeForFormat(draft));
  if (proposal) {
    adopt(proposal, ["timestampSpec", "dimensionsSpec", "granularitySpec"]);
  }
}
