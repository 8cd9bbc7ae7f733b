import { constants, getPriority, setPriority } from "node:os";
import { setTimeout as pause } from "node:timers/promises";
import type { BriefingInput } from "../briefing/input.ts";
import type { Attempt } from "../notes/attempt.ts";
import { withSpareSupervisor } from "../notes/backend/supervised.ts";
import { warmUpChecks } from "../notes/verify.ts";
import type { Version } from "../store/backup-index.ts";
import { backUp } from "../store/backups.ts";
import { claimFolder, writeOwner } from "../store/folder.ts";
import type { Thread } from "../store/home.ts";
import { finishJob, withLock } from "../store/jobs.ts";
import { writeNotesProblem } from "../store/status.ts";
import { messageOf } from "../text/errors.ts";
import { advance } from "./advance.ts";
import { backendsOf } from "./backends.ts";
import { keepBacklog } from "./backlog.ts";
import { briefingInput, summarize } from "./compose.ts";
import { notesRequest } from "./digest.ts";
import type { Job } from "./job.ts";
import type { Summary } from "./look.ts";
import { publisher } from "./publish.ts";
import type { Reading } from "./read.ts";
import { takeNotes } from "./take-notes.ts";

/** A backup is nearly always done by the time the state is. A huge first one goes on without holding the briefing up. */
const BACKUP_GRACE_MS = 250;
/** The backend's process starts on the next turns of the event loop, which rendering would hold up. */
const BACKEND_START_MS = 10;
const LOCK_MARGIN_SECONDS = 120;
const { PRIORITY_BELOW_NORMAL } = constants.priority;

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
  /** Undefined if no backend was asked. */
  attempts: Attempt[] | undefined;
  backup: Version | undefined;
  failures: string[];
}

const wantsNotes = (thread: Thread, { kind }: Job): boolean => kind === "compaction" && backendsOf(thread).length > 0;

/** Runs a step so that its failure does not cost the others. */
type Step = <T>(name: string, run: () => T | Promise<T>) => Promise<T | undefined>;

function steps(thread: Thread): { step: Step; failures: string[] } {
  const failures: string[] = [];
  const step: Step = async (name, run) => {
    try {
      return await run();
    } catch (error) {
      failures.push(`could not ${name}: ${messageOf(error)}`);
      thread.log(`could not ${name}: ${messageOf(error)}`);
      return undefined;
    }
  };
  return { step, failures };
}

function backUpThread(thread: Thread, { progress }: Reading): Promise<Version> {
  const ancestors = progress.sources.filter(({ relation }) => relation === "ancestor").map(({ path }) => path);
  return backUp(thread, thread.host.needsAncestors ? ancestors : []);
}

/** What the hooks that deliver the briefing do not wait for. They are about to run, so it gives way to them. */
async function windDown(thread: Thread, { progress }: Reading, step: Step, byHand: boolean): Promise<void> {
  finishJob(thread.folder);
  if (!byHand) await step("give way", () => setPriority(Math.max(getPriority(), PRIORITY_BELOW_NORMAL)));
  if (backendsOf(thread).length > 0) await step("store the backlog", () => keepBacklog(thread, progress));
}

async function workAlone(thread: Thread, job: Job, { byHand, force, focus }: WorkOptions): Promise<WorkReport> {
  const { step, failures } = steps(thread);
  const compacting = job.kind === "compaction";
  const inputOf = (from: Reading): BriefingInput => ({
    ...briefingInput(thread, from, byHand ? "store" : "shared"),
    ...(focus && { focus }),
  });
  const until = job.promptId ? await thread.host.liveEnd(thread.transcript, job.promptId) : undefined;
  const { reading, collected, save } = advance(thread, until, wantsNotes(thread, job));
  const { sources, understood, skipped } = reading.progress;
  thread.debug(`${thread.id} read ${sources[0].lines} lines: ${understood} records understood, ${skipped} skipped`);

  // The slow things start first, and all else is done while they run.
  const input = inputOf(reading);
  const request = collected && notesRequest(thread, reading, input, collected, force);
  const asked = request !== undefined && (request.hasNews || force);
  const notes = asked ? step("store the notes", () => takeNotes(thread, job, reading, input, request)) : undefined;
  const backup = compacting ? step("back up the transcript", () => backUpThread(thread, reading)) : undefined;
  if (asked) await pause(BACKEND_START_MS);

  await step("write the history", save);
  await step("write the status", () => {
    writeOwner(thread);
    if (compacting && !asked) writeNotesProblem(thread, "");
  });
  const publish = publisher(thread, byHand, reading, input);
  const first = await step("write the state", publish.first);
  // Now, since the user may be waiting by the time that the reply comes.
  if (asked) warmUpChecks();
  const backedUp = Promise.race([backup, pause(BACKUP_GRACE_MS, undefined, { ref: false })]);

  const attempts = asked ? ((await notes) ?? []) : undefined;
  const summary = asked ? await step("write the state", () => publish.again(until, inputOf)) : first;
  await backedUp;
  await windDown(thread, reading, step, byHand);
  return { reading, summary: summary ?? summarize(input, reading), attempts, backup: await backup, failures };
}

/** The whole of a worker's job. One runs at a time for a thread. */
export function work(thread: Thread, job: Job, options: WorkOptions): Promise<WorkReport> {
  claimFolder(thread);
  const longestTurn = 2 * (thread.settings("BACKEND_TIMEOUT") || 600) + LOCK_MARGIN_SECONDS;
  const alone = (): Promise<WorkReport> => workAlone(thread, job, options);
  return withLock(thread.folder, longestTurn, wantsNotes(thread, job) ? () => withSpareSupervisor(alone) : alone);
}
