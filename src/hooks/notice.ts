import type { Thread } from "../store/home.ts";
import { readNotesProblem } from "../store/status.ts";
import { backendsOf } from "../thread/backends.ts";
import type { Summary } from "../thread/look.ts";

/** The one line that tells the user what came back, and why there are no notes if there are none. */
export function noticeOf(thread: Thread, { empty, contents, notes, trouble }: Summary, workerDone: boolean): string {
  if (empty) return `nothing could be restored: ${trouble || "no conversation was found in the transcript"}`;
  const off = backendsOf(thread).length === 0;
  const problem = workerDone
    ? readNotesProblem(thread)
    : "they are still being written, and will be in the next briefing";
  const why = off ? "" : problem;
  const withNotes = {
    current: why ? `with the saved notes only: ${why}` : "with notes",
    older: `with older notes only${why && `: ${why}`}`,
    none: off ? "with notes turned off" : `without notes: ${why || "none were written for this compaction"}`,
  }[notes];
  return `restored the working state${contents && ` (${contents})`}, ${withNotes}${trouble && `. But ${trouble}`}`;
}
