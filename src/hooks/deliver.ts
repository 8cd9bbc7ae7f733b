import { owedParts, type Part } from "../ledger/delivery.ts";
import { claimFlag } from "../store/flags.ts";
import { othersAtWork, waitForJobs } from "../store/jobs.ts";
import { readNotesProblem } from "../store/status.ts";
import { messageOf } from "../text/errors.ts";
import { backendsOf } from "../thread/backends.ts";
import { type Look, readPrepared, type Summary, waitForFirstRead } from "../thread/prepared.ts";
import type { HookCall, HookOutput } from "./hook.ts";

export interface Occasion {
  parts: readonly Part[];
  /** The host has just compacted, whether or not the transcript shows it yet. */
  compacted: boolean;
  /** Another hook of this thread may be delivering the same parts right now. */
  contested: boolean;
}

async function look({ thread, byHand }: HookCall, until: number | undefined, budget: number): Promise<Look> {
  const usual = !byHand && budget === thread.settings("BRIEFING_CHARS");
  const prepared = usual ? await readPrepared(thread, until) : undefined;
  if (prepared) return { delivery: prepared.delivery, prepared: true, notesFolders: [], render: () => prepared };
  return (await import("../thread/afresh.ts")).lookAfresh(thread, until, byHand);
}

function dueParts({ thread, byHand }: HookCall, { parts, compacted }: Occasion, { delivery }: Look): Part[] {
  if (byHand || (compacted && !thread.host.startsAfterBoundary)) return [...parts];
  const owed = owedParts(compacted ? { ...delivery, compactions: 1 } : delivery);
  return parts.filter((part) => owed.includes(part));
}

function noticeOf({ thread }: HookCall, summary: Summary, workerDone: boolean): string {
  const off = backendsOf(thread).length === 0;
  const why = off
    ? ""
    : workerDone
      ? readNotesProblem(thread)
      : "they are still being written, and will be in the next briefing";
  const notes = {
    current: why ? `with the saved notes only: ${why}` : "with notes",
    older: `with older notes only${why && `: ${why}`}`,
    none: off ? "with notes turned off" : `without notes: ${why || "none were written for this compaction"}`,
  }[summary.notes];
  return `restored the working state${summary.contents && ` (${summary.contents})`}, ${notes}${summary.trouble && `. But ${summary.trouble}`}`;
}

/** Gives the thread those of `parts` that it is owed. */
export async function deliver(call: HookCall, occasion: Occasion): Promise<HookOutput> {
  const { thread, payload, byHand } = call;
  const { host, folder } = thread;
  const until =
    occasion.compacted && payload.prompt_id ? await host.liveEnd(thread.transcript, payload.prompt_id) : undefined;
  const room = occasion.parts.length > 1 ? host.handlerChars - 2 : Number.POSITIVE_INFINITY;
  const budget = Math.min(thread.settings("BRIEFING_CHARS"), room);

  if (!byHand && !occasion.parts.includes("state")) await waitForFirstRead(thread);
  const waits = occasion.parts.includes("state") && othersAtWork(folder, "job");
  let seen = waits && occasion.compacted ? undefined : await look(call, until, budget);
  let workerDone = true;
  if (!seen || (waits && dueParts(call, occasion, seen).includes("state"))) {
    workerDone = await waitForJobs([folder], thread.settings("NOTES_WAIT"));
    seen = await look(call, until, budget);
  }
  const due = dueParts(call, occasion, seen);
  // A fork that is made straight after a compaction is owed the notes that its parent's worker is still writing.
  if (!waits && due.includes("state")) workerDone = await waitForJobs(seen.notesFolders, thread.settings("NOTES_WAIT"));
  const rendered = due.length > 0 ? seen.render(budget) : undefined;

  // Claimed only now, so that a hook which is killed before it can speak leaves its parts owed.
  const tracked = !byHand && (rendered !== undefined || occasion.contested);
  const won = tracked ? occasion.parts.filter((part) => claimFlag(thread, `sent-${part}`)) : [];
  const given = occasion.contested && tracked ? due.filter((part) => won.includes(part)) : due;
  if (!rendered || given.length === 0) return {};

  const { summary } = rendered;
  const speaks = given.includes("state");
  if (summary.empty || (speaks && summary.trouble))
    thread.log(summary.trouble || "the transcript holds no conversation");
  if (summary.empty)
    return {
      notice: speaks
        ? `nothing could be restored: ${summary.trouble || "no conversation was found in the transcript"}`
        : undefined,
    };
  if (speaks && !seen.prepared && !byHand && workerDone) await refreshDocuments(call);
  return {
    context: given.map((part) => rendered[part]).join("\n\n"),
    notice: speaks ? noticeOf(call, summary, workerDone) : undefined,
  };
}

/** The briefing points at the documents, and no worker has brought them up to date. */
async function refreshDocuments({ thread, payload }: HookCall): Promise<void> {
  try {
    (await import("../thread/start.ts")).startWorker(thread, { kind: "refresh", promptId: payload.prompt_id });
  } catch (error) {
    thread.log(`the state and the history were not written: ${messageOf(error)}`);
  }
}
