import type { Hook } from "./hook.ts";
import { deliverOwed } from "./owed.ts";
import { waitForTranscript } from "./wait-for-transcript.ts";

/** Codex only. After a subagent compacts there, this is the one hook that still reaches it. */
export const posttooluse: Hook = async (call) => {
  await waitForTranscript(call.thread);
  return deliverOwed(call);
};
