import type { Hook } from "./hook.ts";
import { requireTranscript } from "./lag.ts";
import { deliverOwed } from "./owed.ts";

/** Codex only. After a subagent compacts there, this is the one hook that still reaches it. */
export const posttooluse: Hook = async (call) => {
  await requireTranscript(call.thread);
  return deliverOwed(call);
};
