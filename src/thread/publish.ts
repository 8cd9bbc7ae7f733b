import { rank, renderBriefing, renderStateFile } from "../briefing/briefing.ts";
import type { Conclusion } from "../briefing/conclusions.ts";
import type { BriefingInput } from "../briefing/input.ts";
import type { Message } from "../ledger/ledger.ts";
import { DOCUMENTS, STATE_NAME, shareDocuments, statePath } from "../store/documents.ts";
import { writeAtomic } from "../store/files.ts";
import type { Thread } from "../store/home.ts";
import { summarize } from "./compose.ts";
import type { Summary } from "./look.ts";
import { writePrepared } from "./prepared.ts";
import type { Reading } from "./read.ts";
import { storable } from "./walk.ts";

export type Publish = (reading: Reading, input: BriefingInput) => Summary;

/**
 * Writes the state file and, for a live session, the briefing that its hooks will deliver. A worker does so before the
 * notes come and again after, when the user may be waiting: so the second time does only what has changed.
 */
export function publisher(thread: Thread, byHand: boolean): Publish {
  let earlier: { last: Message | undefined; focus: string; conclusions: Conclusion[] } | undefined;
  return (reading, input) => {
    const last = input.ledger.messages.at(-1);
    const changed = earlier ? [STATE_NAME] : DOCUMENTS;
    const conclusions =
      earlier && earlier.last === last && earlier.focus === input.focus ? earlier.conclusions : rank(input);
    const summary = summarize(input, reading);
    writeAtomic(statePath(thread.folder), renderStateFile(input, conclusions));
    if (!byHand) {
      const briefing = renderBriefing(input, thread.settings("BRIEFING_CHARS"), conclusions);
      writePrepared(thread, { ...briefing, summary }, reading.ledger.delivery, storable(reading.progress));
      shareDocuments(thread, changed);
    }
    earlier = { last, focus: input.focus, conclusions };
    return summary;
  };
}
