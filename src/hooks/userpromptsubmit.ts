import { existsSync } from "node:fs";
import type { Usage } from "../hosts/host.ts";
import { hasFlag } from "../store/flags.ts";
import { isSubagent, type Thread } from "../store/home.ts";
import { takeOutsideWarning } from "../store/outside.ts";
import { readWindow } from "../store/status.ts";
import { COMPACT_WITH_FOCUS } from "../transcript/own.ts";
import type { Hook, HookCall, HookOutput } from "./hook.ts";
import { deliverOwed } from "./owed.ts";
import { transcriptCatchUp } from "./wait-for-transcript.ts";

/** However high the threshold, the warning comes by this share of the point at which the host compacts. */
const LATEST_WARNING = 0.9;

async function highUsage(thread: Thread): Promise<Usage | undefined> {
  const { host, settings, id, transcript } = thread;
  const threshold = settings(host.thresholdSetting);
  if (threshold === "off") return undefined;
  if (!existsSync(transcript)) {
    // Normal before a session's first prompt, and a fault once the session has been seen.
    if (host.startsAfterBoundary || existsSync(thread.folder))
      thread.log(`UserPromptSubmit found no transcript at ${transcript}`);
    return undefined;
  }
  return host.highUsage({
    id,
    transcript,
    windowSetting: settings("CONTEXT_WINDOW"),
    reported: () => readWindow(thread),
    isHigh: ({ percent, ofCompactionPoint }) => percent >= threshold || ofCompactionPoint >= LATEST_WARNING,
  });
}

async function usageToWarnOf({ thread, byHand }: HookCall): Promise<Usage | undefined> {
  const outside = byHand ? undefined : takeOutsideWarning(thread);
  if (hasFlag(thread, "warned")) return undefined;
  if (outside !== undefined) return { percent: outside, ofCompactionPoint: 0 };
  if (!(await highUsage(thread))) return undefined;
  // A prompt that was queued during a compaction comes before the boundary is written.
  await transcriptCatchUp(thread);
  return highUsage(thread);
}

/** For a prompt that will not do what the user expects of it. */
async function hintFor({ thread, payload: { prompt = "" } }: HookCall): Promise<string | undefined> {
  // A host that takes the text as a command does not run this hook for it.
  if (COMPACT_WITH_FOCUS.test(prompt))
    return "that did not compact. Your text is kept as guidance for the next compaction; now run /compact with nothing after it";
  if (!/unpin[:：]/i.test(prompt) || isSubagent(thread)) return undefined;
  return (await import("./unpin.ts")).unpinNotice(thread, prompt);
}

export const userpromptsubmit: Hook = async (call) => {
  const owed = await deliverOwed(call);
  const usage = owed.context || isSubagent(call.thread) ? undefined : await usageToWarnOf(call);
  const output: HookOutput = usage ? await (await import("./warning.ts")).warn(call, usage) : owed;
  return { ...output, notice: [await hintFor(call), output.notice].filter(Boolean).join(". Also: ") };
};
