import type { BriefingInput } from "../briefing/input.ts";
import { notesAreOlder } from "../briefing/notes.ts";
import { isOpenFailure } from "../ledger/failures.ts";
import { withSaves } from "../notes/merge.ts";
import { backupFolder, statePath } from "../store/documents.ts";
import { readFocus } from "../store/focus.ts";
import { historyPath } from "../store/history.ts";
import type { Thread } from "../store/home.ts";
import { outsidePlan } from "../store/outside.ts";
import { readNotesProblem } from "../store/status.ts";
import { clean } from "../text/clean.ts";
import { count, oneLine } from "../text/shorten.ts";
import { BUNDLE } from "../version.ts";
import { readGitState } from "./git.ts";
import { readNotes } from "./live-notes.ts";
import type { Summary } from "./look.ts";
import type { Reading } from "./read.ts";

/** Where the agent can read the documents: nowhere, in the store, or in the host's folder for the session. */
export type Shelf = "none" | "store" | "shared";

/** A path as one word for a shell. The agent may paste it, so nothing in it may expand. */
function shellWord(path: string): string {
  return /["$`!]/.test(path) ? `'${path.replaceAll("'", "'\\''")}'` : `"${path}"`;
}

function places(thread: Thread, shelf: Shelf): Pick<BriefingInput, "lookup" | "files"> {
  const shared = shelf === "shared" ? thread.host.readableFolder(thread.transcript) : undefined;
  const folder = shared ?? thread.folder;
  // Where the agent reads without asking, `grep` needs no permission and our command does.
  const lookup = shared
    ? `To look up anything else: grep -i WORD ${shellWord(historyPath(shared))}`
    : `To look up anything else: node ${shellWord(BUNDLE)} recall WORDS --session ${thread.id} (--line 12 prints a line).`;
  const files = { state: statePath(folder), history: historyPath(folder), backup: backupFolder(thread.folder) };
  return { lookup, files: shelf === "none" ? undefined : files };
}

/** The part of the input that goes with a reading. */
export function readingInput(
  thread: Thread,
  { ledger, progress }: Reading,
): Pick<BriefingInput, "ledger" | "sources" | "notes" | "notesFailed"> {
  return {
    ledger,
    sources: progress.sources,
    notes: withSaves(readNotes(thread, progress), ledger, progress.sources),
    notesFailed: readNotesProblem(thread) !== "",
  };
}

/** Gathers what the transcript does not hold: notes, git's state, and where things are. */
export function briefingInput(thread: Thread, reading: Reading, shelf: Shelf): BriefingInput {
  const { ledger } = reading;
  const plan = outsidePlan(thread);
  return {
    ...readingInput(thread, reading),
    focus: readFocus(thread) || (ledger.focus?.text ?? ""),
    keptPromptBytes: thread.host.keptPromptBytes,
    git: readGitState(thread.cwd ?? ledger.session.cwd),
    outsidePlan: plan && clean(plan),
    ...places(thread, shelf),
  };
}

/** Unknown records are normal. When they are this share of all, the format has changed under us. */
const UNREADABLE_SHARE = 0.3;
/** So it has when this many follow the last thing that we understood to be said or done, however long the session. */
const UNREADABLE_RUN = 20;

export function summarize(input: BriefingInput, { progress }: Reading): Summary {
  const { ledger, notes } = input;
  const { skipped, understood, oversized, skippedLately, missing } = progress;
  const running = ledger.workers.filter(({ status }) => status === "running").length;
  const open = ledger.failures.filter(isOpenFailure).length;
  const contents = [
    ledger.words.length > 0 && "your words",
    ledger.pins.length > 0 && count(ledger.pins.length, "pin"),
    ledger.files.length > 0 && count(ledger.files.length, "changed file"),
    open > 0 && count(open, "open failure"),
    running > 0 && count(running, "running job"),
  ];
  const empty = !ledger.latest.some(Boolean);
  const unreadable =
    skippedLately >= UNREADABLE_RUN || skipped - oversized > (empty ? 0 : UNREADABLE_SHARE * (skipped + understood));
  const troubles = [
    unreadable &&
      `${skipped} of the transcript's ${skipped + understood} records were not understood; its format may have changed`,
    oversized > 0 && `${count(oversized, "record")} of the transcript had to be skipped as too large`,
    missing[0] && `earlier history is missing: ${oneLine(clean(missing[0]))} could not be read`,
  ];
  return {
    empty,
    contents: contents.filter(Boolean).join(", "),
    notes: !notes ? "none" : notesAreOlder(input) ? "older" : "current",
    trouble: troubles.filter(Boolean).join("; "),
  };
}
