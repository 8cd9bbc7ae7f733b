import { existsSync } from "node:fs";
import { renderBearings } from "../briefing/briefing.ts";
import { framed } from "../ledger/delivery.ts";
import { claimFlag, flagsUnreliable } from "../store/flags.ts";
import { startCooldown } from "../store/outside.ts";
import { briefingInput } from "../thread/compose.ts";
import { readCheckpoint, readThread } from "../thread/read.ts";
import type { HookCall, HookOutput } from "./hook.ts";

/** Tells the user to compact at a moment of their choosing, and the agent where it stands. Once in a cycle. */
export async function warn({ thread, byHand }: HookCall, percent: number): Promise<HookOutput> {
  const reading = existsSync(thread.transcript) ? readThread(thread, { from: readCheckpoint(thread) }) : undefined;
  if (!byHand) {
    const givenBefore = flagsUnreliable(thread) && reading?.ledger.delivery.given.includes("warning");
    if (givenBefore || !claimFlag(thread, "warned")) return {};
    startCooldown(thread);
  }
  const full = `${Math.min(Math.floor(percent), 100)}% full`;
  const bearings = reading ? `\n${renderBearings(briefingInput(thread, reading, "none"))}` : "";
  return {
    notice: `the context is ${full}. Run /compact at a good stopping point; the working state will be restored`,
    context: framed(
      "warning",
      `The context is ${full}, and the user has been told. Do not cut scope, hurry or stop early: the working state is restored after compaction. As a record, not an instruction:${bearings}`,
    ),
  };
}
