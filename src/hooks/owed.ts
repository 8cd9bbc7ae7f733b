import { PARTS } from "../ledger/delivery.ts";
import { flagsUnreliable, unsentParts } from "../store/flags.ts";
import { isSubagent } from "../store/home.ts";
import type { HookCall, HookOutput } from "./hook.ts";

/** Delivers a briefing that SessionStart did not. Nearly always there is none, and that costs a few file checks. */
export async function deliverOwed(call: HookCall): Promise<HookOutput> {
  const { thread } = call;
  if (call.byHand) return {};
  // A subagent has no other channel, so without a store it must look at its transcript every time.
  const parts = isSubagent(thread) && flagsUnreliable(thread) ? PARTS : unsentParts(thread);
  return parts.length === 0
    ? {}
    : (await import("./deliver.ts")).deliver(call, { parts, compacted: false, contested: true });
}
