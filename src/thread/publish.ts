import { renderBriefing, renderStateFile } from "../briefing/briefing.ts";
import type { BriefingInput } from "../briefing/input.ts";
import { gather, type Material } from "../briefing/material.ts";
import { DOCUMENTS, STATE_NAME, shareDocuments, statePath } from "../store/documents.ts";
import { writeAtomic } from "../store/files.ts";
import { readFocus } from "../store/focus.ts";
import type { Thread } from "../store/home.ts";
import { readingInput, summarize } from "./compose.ts";
import type { Summary } from "./look.ts";
import { writePrepared } from "./prepared.ts";
import { type Reading, readThread } from "./read.ts";
import { isOfCompaction } from "./since.ts";
import { storable } from "./walk.ts";

export interface Publisher {
  first(): Summary;
  /** Once the notes are in. The user may be waiting by then, so only what has changed is worked out again. */
  again(until: number | undefined, inputOf: (reading: Reading) => BriefingInput): Summary;
}

/** Writes the state file and, for a live session, the briefing that its hooks will deliver. */
export function publisher(thread: Thread, byHand: boolean, earlier: Reading, earlierInput: BriefingInput): Publisher {
  const focus = readFocus(thread);
  let gathered: Material | undefined;
  let unshared = DOCUMENTS;
  const publish = (reading: Reading, input: BriefingInput): Summary => {
    gathered ??= gather(input);
    const summary = summarize(input, reading);
    writeAtomic(statePath(thread.folder), renderStateFile(input, gathered));
    if (byHand) return summary;
    const briefing = renderBriefing(input, thread.settings("BRIEFING_CHARS"), gathered);
    writePrepared(thread, { ...briefing, summary }, reading.ledger.delivery, storable(reading.progress));
    shareDocuments(thread, unshared);
    unshared = [STATE_NAME];
    return summary;
  };
  return {
    first: () => publish(earlier, earlierInput),
    again(until, inputOf) {
      let movedOn = false;
      const later = readThread(thread, {
        from: earlier,
        until,
        alongside(resumed) {
          movedOn = !resumed;
          return [
            (event) => {
              movedOn ||= !isOfCompaction(event);
            },
          ];
        },
      });
      if (!movedOn && readFocus(thread) === focus)
        return publish(later, { ...earlierInput, ...readingInput(thread, later) });
      gathered = undefined;
      return publish(later, inputOf(later));
    },
  };
}
