import { setTimeout as pause } from "node:timers/promises";
import { rank, renderBriefing, renderStateFile } from "../briefing/briefing.ts";
import type { BriefingInput } from "../briefing/input.ts";
import { collectDigest } from "../notes/digest.ts";
import type { Version } from "../store/backup-index.ts";
import { backUp } from "../store/backups.ts";
import { DOCUMENTS, STATE_NAME, shareDocuments, statePath } from "../store/documents.ts";
import { writeAtomic } from "../store/files.ts";
import { claimFolder, writeOwner } from "../store/folder.ts";
import { type HistoryWriter, historyReaches, openHistory } from "../store/history.ts";
import type { Thread } from "../store/home.ts";
import { finishJob, withLock } from "../store/jobs.ts";
import { type Attempt, writeNotesProblem } from "../store/status.ts";
import { messageOf } from "../text/errors.ts";
import { backendsOf } from "./backends.ts";
import { briefingInput, summarize } from "./compose.ts";
import { type Collected, notesRequest } from "./digest.ts";
import type { Job } from "./job.ts";
import { type Summary, writePrepared } from "./prepared.ts";
import { type Reading, readCheckpoint, readThread, writeCheckpoint } from "./read.ts";
import { takeNotes } from "./take-notes.ts";

/** A backup is nearly always done by the time the state is. A huge first one goes on without holding the briefing up. */
const BACKUP_GRACE_MS = 250;
const LOCK_MARGIN_SECONDS = 120;

export interface WorkOptions {
  /** Nothing is written beside the transcript, and nothing that a live session's hooks would deliver. */
  byHand: boolean;
  /** Call the backend even if nothing is new. */
  force: boolean;
  /** The `/compact` text, where it was not stored for the session's hooks. */
  focus?: string;
}

export interface WorkReport {
  reading: Reading;
  summary: Summary;
  /** Empty if no backend was called. */
  attempts: Attempt[];
  backup: Version | undefined;
  failures: string[];
}

/** Folds the new lines, and gives the history and the digest the same events in the same pass. */
function advance(
  thread: Thread,
  until: number | undefined,
  wantsDigest: boolean,
): { reading: Reading; collected?: Collected; save(): void } {
  const checkpoint = readCheckpoint(thread);
  const from = checkpoint && historyReaches(thread.folder, checkpoint.history) ? checkpoint : undefined;
  if (checkpoint && !from) thread.log("the history does not match its checkpoint, and is written again");
  let history: HistoryWriter | undefined;
  let collected: Collected | undefined;
  const reading = readThread(thread, {
    from,
    until,
    alongside(resumed) {
      history = openHistory(thread.folder, resumed && from ? from.history.bytes : 0);
      if (!wantsDigest) return [history.sink];
      collected = { collector: collectDigest(thread.settings), after: resumed && from ? [...from.ledger.latest] : [] };
      return [history.sink, collected.collector.sink];
    },
  });
  return {
    reading,
    ...(collected && { collected }),
    save: () => history && writeCheckpoint(thread, reading, history.finish()),
  };
}

function publish(
  thread: Thread,
  reading: Reading,
  input: BriefingInput,
  byHand: boolean,
  changed: readonly string[],
): Summary {
  const conclusions = rank(input);
  const summary = summarize(input, reading);
  writeAtomic(statePath(thread.folder), renderStateFile(input, conclusions));
  if (byHand) return summary;
  const briefing = renderBriefing(input, thread.settings("BRIEFING_CHARS"), conclusions);
  writePrepared(thread, { ...briefing, summary }, reading.ledger.delivery, reading.progress);
  shareDocuments(thread, changed);
  return summary;
}

async function workAlone(thread: Thread, job: Job, { byHand, force, focus }: WorkOptions): Promise<WorkReport> {
  const failures: string[] = [];
  // No step's failure may cost the others.
  const attempt = async <T>(step: string, run: () => T | Promise<T>): Promise<T | undefined> => {
    try {
      return await run();
    } catch (error) {
      failures.push(`could not ${step}: ${messageOf(error)}`);
      thread.log(`could not ${step}: ${messageOf(error)}`);
      return undefined;
    }
  };
  const compacting = job.kind === "compaction";
  const inputOf = (from: Reading): BriefingInput => ({
    ...briefingInput(thread, from, byHand ? "store" : "shared"),
    ...(focus && { focus }),
  });
  const until = job.promptId ? await thread.host.liveEnd(thread.transcript, job.promptId) : undefined;
  const { reading, collected, save } = advance(thread, until, compacting && backendsOf(thread).length > 0);
  const { sources, understood, skipped } = reading.progress;
  thread.debug(`${thread.id} read ${sources[0].lines} lines: ${understood} records understood, ${skipped} skipped`);

  const input = inputOf(reading);
  const request = collected && notesRequest(thread, reading, input, collected, force);
  const asking =
    request && (request.hasNews || force)
      ? attempt("store the notes", () => takeNotes(thread, job, reading, input, request))
      : undefined;
  const ancestors = thread.host.needsAncestors
    ? sources.filter(({ relation }) => relation === "ancestor").map(({ path }) => path)
    : [];
  const backup = compacting ? attempt("back up the transcript", () => backUp(thread, ancestors)) : undefined;
  // The backend's process starts on the next turns of the event loop, and must not wait for the rendering.
  if (asking) await pause(10);

  await attempt("write the history", save);
  await attempt("write the status", () => {
    writeOwner(thread);
    if (compacting && !asking) writeNotesProblem(thread, "");
  });
  let summary = await attempt("write the state", () => publish(thread, reading, input, byHand, DOCUMENTS));
  const attempts = (await asking) ?? [];
  if (asking) {
    summary = await attempt("write the state", () => {
      const later = readThread(thread, { from: reading, until });
      return publish(thread, later, inputOf(later), byHand, [STATE_NAME]);
    });
  }
  await Promise.race([backup, pause(BACKUP_GRACE_MS, undefined, { ref: false })]);
  finishJob(thread.folder);
  return { reading, summary: summary ?? summarize(input, reading), attempts, backup: await backup, failures };
}

/** The whole of a worker's job. One runs at a time for a thread. */
export function work(thread: Thread, job: Job, options: WorkOptions): Promise<WorkReport> {
  claimFolder(thread);
  const longestTurn = 2 * (thread.settings("BACKEND_TIMEOUT") || 600) + LOCK_MARGIN_SECONDS;
  return withLock(thread.folder, longestTurn, () => workAlone(thread, job, options));
}
