import { owedParts, type Part } from "../ledger/delivery.ts";
import { claimFlag } from "../store/flags.ts";
import { othersAtWork, waitForJobs } from "../store/jobs.ts";
import type { Look } from "../thread/look.ts";
import { readPrepared, waitForFirstRead } from "../thread/prepared.ts";
import type { HookCall, HookOutput } from "./hook.ts";
import { noticeOf } from "./notice.ts";

const BETWEEN_PARTS = "\n\n";

export interface Occasion {
  parts: readonly Part[];
  /** The host has just compacted, whether or not the transcript shows it yet. */
  compacted: boolean;
  /** Another hook of this thread may be delivering the same parts right now. */
  contested: boolean;
}

async function lookAt({ thread, byHand }: HookCall, until: number | undefined, budget: number): Promise<Look> {
  const usual = !byHand && budget === thread.settings("BRIEFING_CHARS");
  const prepared = usual ? await readPrepared(thread, until) : undefined;
  if (prepared) return { delivery: prepared.delivery, prepared: true, notesFolders: [], render: () => prepared };
  return (await import("../thread/afresh.ts")).lookAfresh(thread, until, byHand);
}

function dueParts({ thread, byHand }: HookCall, { parts, compacted }: Occasion, { delivery }: Look): Part[] {
  if (byHand || (compacted && !thread.host.startsAfterBoundary)) return [...parts];
  // The host's word that it has compacted counts, even if we found no boundary.
  const owed = owedParts(compacted ? { ...delivery, compactions: 1 } : delivery);
  return parts.filter((part) => owed.includes(part));
}

/** Looks at the thread once the notes are in, if the state is due and they come in time. */
async function lookWhenReady(
  call: HookCall,
  occasion: Occasion,
  budget: number,
): Promise<{ look: Look; workerDone: boolean }> {
  const { thread, payload, byHand } = call;
  const until =
    occasion.compacted && payload.prompt_id
      ? await thread.host.liveEnd(thread.transcript, payload.prompt_id)
      : undefined;
  const lookNow = (): Promise<Look> => lookAt(call, until, budget);
  const isStateDue = (look: Look): boolean => dueParts(call, occasion, look).includes("state");
  const waitFor = (folders: string[]): Promise<boolean> => waitForJobs(folders, thread.settings("NOTES_WAIT"));

  if (!occasion.parts.includes("state")) {
    if (!byHand) await waitForFirstRead(thread);
    return { look: await lookNow(), workerDone: true };
  }
  if (!othersAtWork(thread.folder, "job")) {
    const look = await lookNow();
    // A fork that is made straight after a compaction is owed the notes that its parent's worker is still writing.
    return { look, workerDone: !isStateDue(look) || (await waitFor(look.notesFolders)) };
  }
  const early = occasion.compacted ? undefined : await lookNow();
  if (early && !isStateDue(early)) return { look: early, workerDone: true };
  const workerDone = await waitFor([thread.folder]);
  return { look: await lookNow(), workerDone };
}

/** Marks the parts as dealt with, and returns those of `due` that no other hook has taken. */
function claim({ thread, byHand }: HookCall, { parts, contested }: Occasion, due: Part[]): Part[] {
  if (byHand || (due.length === 0 && !contested)) return due;
  const won = parts.filter((part) => claimFlag(thread, `sent-${part}`));
  return contested ? due.filter((part) => won.includes(part)) : due;
}

/** Gives the thread those of `parts` that it is owed. */
export async function deliver(call: HookCall, occasion: Occasion): Promise<HookOutput> {
  const { thread, payload, byHand } = call;
  const room = occasion.parts.length > 1 ? thread.host.handlerChars - BETWEEN_PARTS.length : Number.POSITIVE_INFINITY;
  const budget = Math.min(thread.settings("BRIEFING_CHARS"), room);
  const { look, workerDone } = await lookWhenReady(call, occasion, budget);
  const due = dueParts(call, occasion, look);
  // As on a resume. Of its two handlers, one is enough.
  if (due.length === 0 && occasion.parts.includes("state")) look.readAhead?.();
  const rendered = due.length > 0 ? look.render(budget) : undefined;
  // Claimed only now, so that a hook which is killed before it can speak leaves its parts owed.
  const given = claim(call, occasion, due);
  if (!rendered || given.length === 0) return {};

  // Of the two handlers, the state's speaks to the user.
  const { summary } = rendered;
  const notice = given.includes("state") ? noticeOf(thread, summary, workerDone) : undefined;
  if (summary.empty || (notice && summary.trouble))
    thread.log(summary.trouble || "the transcript holds no conversation");
  if (summary.empty) return { notice };
  // The briefing points at the documents, and no worker has brought them up to date.
  if (notice && !look.prepared && !byHand && workerDone)
    (await import("../thread/start.ts")).refreshDocuments(thread, payload.prompt_id);
  return { context: given.map((part) => rendered[part]).join(BETWEEN_PARTS), notice };
}
