import { readers } from "../hosts/readers.ts";
import { type Delivery, foldDelivery } from "../ledger/delivery.ts";
import type { Thread } from "../store/home.ts";
import type { Event } from "../transcript/event.ts";
import type { Progress } from "../transcript/progress.ts";
import { walkThread } from "../transcript/walk.ts";

/** What a compaction itself adds to a transcript. None of it changes the briefing. */
const OF_COMPACTION = new Set<Event["kind"]>(["boundary", "injected", "session", "turn"]);

/**
 * Whether the transcript has gained nothing else since `from`, and brings `delivery` up to date.
 * No text of these events is kept or shown, so the user need not wait for the redactor to load.
 */
export function onlyCompactedSince(
  thread: Thread,
  from: Progress,
  delivery: Delivery,
  until: number | undefined,
): boolean {
  const outdated = new Error("the transcript has changed");
  try {
    walkThread({
      host: thread.host.name,
      path: thread.transcript,
      readers,
      from,
      until,
      begin(resumed) {
        if (!resumed) throw outdated;
        return (event) => {
          if (!OF_COMPACTION.has(event.kind)) throw outdated;
          foldDelivery(delivery, event);
        };
      },
    });
    return true;
  } catch (error) {
    if (error !== outdated) throw error;
    return false;
  }
}
