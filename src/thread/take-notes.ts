import { join } from "node:path";
import type { BriefingInput } from "../briefing/input.ts";
import { askForNotes } from "../notes/ask.ts";
import type { Attempt } from "../notes/attempt.ts";
import { mergeReply } from "../notes/merge.ts";
import { coverage, noNotes } from "../notes/notes.ts";
import { writeAtomic } from "../store/files.ts";
import type { Thread } from "../store/home.ts";
import { writeNotes } from "../store/notes.ts";
import { writeAttempts, writeNotesProblem } from "../store/status.ts";
import { backendsOf, callSettings } from "./backends.ts";
import type { NotesRequest } from "./digest.ts";
import type { Job } from "./job.ts";
import type { Reading } from "./read.ts";

/** Asks the backends and stores the merged notes. If none answers, the old notes stay and the next digest covers the gap. */
export async function takeNotes(
  thread: Thread,
  job: Job,
  reading: Reading,
  briefing: BriefingInput,
  request: NotesRequest,
): Promise<Attempt[]> {
  const { session } = reading.ledger;
  const covered = coverage(reading.ledger, reading.progress);
  const { attempts, items, rejected } = await askForNotes(backendsOf(thread), {
    input: request.input,
    ...callSettings(thread),
    sessionId: thread.id,
    transcriptPath: thread.transcript,
    cwd: thread.cwd ?? session.cwd,
    thread: {
      host: thread.host.name,
      model: job.model || session.model || undefined,
      provider: session.provider || undefined,
      pid: job.hostPid,
    },
  });
  for (const { backend, failure } of attempts)
    if (failure) thread.log(`the backend ${backend} failed: ${failure.reason}`);

  if (items) {
    const stored = briefing.notes ?? noNotes();
    const { notes, refused } = mergeReply(stored, items, request.said);
    if (refused.length > 0)
      thread.log(`${refused.length} of the notes credited the user with words that they never typed, and were dropped`);
    writeNotes(thread, {
      ...notes,
      ...covered,
      replies: stored.replies + 1,
      writtenAt: Date.now(),
      savedAt: undefined,
    });
  }
  writeNotesProblem(thread, items ? "" : [...new Set(attempts.map(({ failure }) => failure?.reason))].join(", then "));
  writeAttempts(thread, attempts);
  if (rejected !== undefined) writeAtomic(join(thread.folder, "rejected-reply.txt"), rejected);
  return attempts;
}
