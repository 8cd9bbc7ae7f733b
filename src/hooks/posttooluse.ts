import { statSync } from "node:fs";
import type { Hook } from "./hook.ts";
import { deliverOwed } from "./owed.ts";

/** Codex only. After a subagent compacts there, this is the one hook that still reaches it. */
export const posttooluse: Hook = async (call) => {
  statSync(call.thread.transcript);
  return deliverOwed(call);
};
