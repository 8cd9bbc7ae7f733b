import { join } from "node:path";
import * as v from "valibot";
import { Delivery, foldDelivery } from "../ledger/delivery.ts";
import { readFocus } from "../store/flags.ts";
import type { Thread } from "../store/home.ts";
import { readStored, writeStored } from "../store/stored.ts";
import type { Event } from "../transcript/event.ts";
import { Progress, storable } from "../transcript/progress.ts";
import { derivation } from "./derivation.ts";
import { walk } from "./walk.ts";

/** What the user is told of a briefing. */
const Summary = v.object({
  empty: v.boolean(),
  contents: v.string(),
  notes: v.picklist(["none", "older", "current"]),
  trouble: v.string(),
});
export type Summary = v.InferOutput<typeof Summary>;

const Rendered = v.object({ record: v.string(), state: v.string(), summary: Summary });
export type Rendered = v.InferOutput<typeof Rendered>;

/** A thread as it is now: what it has been given, and the means to render what it is owed. */
export interface Look {
  delivery: Delivery;
  prepared: boolean;
  render(budget: number): Rendered;
}

/** The briefing as the worker rendered it while the host wrote its summary. */
const Prepared = v.object({
  ...Rendered.entries,
  key: v.string(),
  at: v.number(),
  delivery: Delivery,
  progress: Progress,
});
export type Prepared = v.InferOutput<typeof Prepared>;

/** Git's state is part of it, so it does not keep. */
const FRESH_MS = 10 * 60 * 1000;

const pathOf = (thread: Thread): string => join(thread.folder, "prepared.json");
const keyOf = (thread: Thread): string =>
  `${derivation(thread)} ${thread.settings("BRIEFING_CHARS")} ${readFocus(thread)}`;

export function writePrepared(thread: Thread, rendered: Rendered, delivery: Delivery, progress: Progress): void {
  writeStored(pathOf(thread), {
    ...rendered,
    key: keyOf(thread),
    at: Date.now(),
    delivery,
    progress: storable(progress),
  } satisfies Prepared);
}

/** What a compaction itself adds to a transcript. None of it changes the briefing. */
function isOfCompaction(event: Event): boolean {
  return event.kind === "boundary" || event.kind === "injected" || event.kind === "session" || event.kind === "turn";
}

/** The prepared briefing, if nothing has happened since that would change it. */
export function readPrepared(thread: Thread, until: number | undefined): Prepared | undefined {
  const prepared = readStored(thread, pathOf(thread), Prepared);
  if (prepared?.key !== keyOf(thread) || Math.abs(Date.now() - prepared.at) > FRESH_MS) return undefined;
  const outdated = new Error("the transcript has changed");
  try {
    walk(thread, {
      from: prepared.progress,
      until,
      begin(resumed) {
        if (!resumed) throw outdated;
        return (event) => {
          if (!isOfCompaction(event)) throw outdated;
          foldDelivery(prepared.delivery, event);
        };
      },
    });
    return prepared;
  } catch (error) {
    if (error !== outdated) throw error;
    return undefined;
  }
}
