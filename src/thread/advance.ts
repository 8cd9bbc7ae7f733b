import { collectDigest } from "../notes/digest.ts";
import { type HistoryWriter, historyReaches, openHistory } from "../store/history.ts";
import type { Thread } from "../store/home.ts";
import { dropBacklog } from "./backlog.ts";
import type { Collected } from "./digest.ts";
import { type Reading, readCheckpoint, readThread, writeCheckpoint } from "./read.ts";

/** Folds the new lines, and gives the history and the digest the same events in the same pass. */
export function advance(
  thread: Thread,
  until: number | undefined,
  wantsDigest: boolean,
): { reading: Reading; collected?: Collected; save(): void } {
  const checkpoint = readCheckpoint(thread);
  const from = checkpoint && historyReaches(thread.folder, checkpoint.history) ? checkpoint : undefined;
  if (checkpoint && !from) thread.log("the history does not match its checkpoint, and is written again");
  let history: HistoryWriter | undefined;
  let collected: Collected | undefined;
  let startedOver = false;
  const reading = readThread(thread, {
    from,
    until,
    alongside(resumed) {
      startedOver = !resumed;
      history = openHistory(thread.folder, resumed && from ? from.history.bytes : 0);
      if (!wantsDigest) return [history.sink];
      collected = { collector: collectDigest(thread.settings), after: resumed && from ? [...from.ledger.latest] : [] };
      return [history.sink, collected.collector.sink];
    },
  });
  return {
    reading,
    ...(collected && { collected }),
    save() {
      if (startedOver) dropBacklog(thread);
      if (history) writeCheckpoint(thread, reading, history.finish());
    },
  };
}
