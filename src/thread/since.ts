import { readers } from "../hosts/readers.ts";
import { type Delivery, foldDelivery } from "../ledger/delivery.ts";
import type { Thread } from "../store/home.ts";
import type { Event } from "../transcript/event.ts";
import type { Progress } from "../transcript/progress.ts";
import { walkThread } from "../transcript/walk.ts";

/** What a compaction itself adds to a transcript. Codex runs one as a turn of its own. */
export const isOfCompaction = (event: Event): boolean =>
  event.kind === "turn" ? event.end === "answered" : ["boundary", "injected", "session"].includes(event.kind);

/**
 * The delivery as it is now, or nothing if the transcript has gained more than a compaction since it was read.
 * No text of these events is kept or shown, so the user need not wait for the redactor to load.
 */
export function deliverySince(
  thread: Thread,
  earlier: { progress: Progress; delivery: Delivery },
  until: number | undefined,
): Delivery | undefined {
  const delivery = structuredClone(earlier.delivery);
  const outdated = new Error("the transcript has changed");
  try {
    walkThread({
      host: thread.host.name,
      path: thread.transcript,
      readers,
      from: earlier.progress,
      until,
      begin(resumed) {
        if (!resumed) throw outdated;
        return (event) => {
          if (!isOfCompaction(event)) throw outdated;
          foldDelivery(delivery, event);
        };
      },
    });
    return delivery;
  } catch (error) {
    if (error !== outdated) throw error;
    return undefined;
  }
}
