import { renderBriefing } from "../briefing/briefing.ts";
import { claimFolder } from "../store/folder.ts";
import type { Thread } from "../store/home.ts";
import { messageOf } from "../text/errors.ts";
import { briefingInput, type Shelf, summarize } from "./compose.ts";
import { notesFolders } from "./live-notes.ts";
import type { Look } from "./look.ts";
import { readCheckpoint, readThread } from "./read.ts";
import { readAhead } from "./read-ahead.ts";

/** Where a worker will put the documents, if it can. */
function expectedShelf(thread: Thread): Shelf {
  try {
    claimFolder(thread);
    return "shared";
  } catch (error) {
    thread.log(`the store cannot be used, so the briefing comes from the transcript alone: ${messageOf(error)}`);
    return "none";
  }
}

/** Reads the thread from its checkpoint, or from the start. This needs neither the worker nor the store. */
export function lookAfresh(thread: Thread, until: number | undefined, byHand: boolean): Look {
  const from = readCheckpoint(thread);
  const reading = readThread(thread, { from, until });
  return {
    delivery: reading.ledger.delivery,
    prepared: false,
    notesFolders: notesFolders(thread, reading.progress.sources),
    readAhead: () => readAhead(thread, from, reading),
    render(budget) {
      const input = briefingInput(thread, reading, byHand ? "none" : expectedShelf(thread));
      return { ...renderBriefing(input, budget), summary: summarize(input, reading) };
    },
  };
}
