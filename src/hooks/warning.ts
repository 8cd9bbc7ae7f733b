import { existsSync } from "node:fs";
import { renderBearings } from "../briefing/briefing.ts";
import type { Usage } from "../hosts/host.ts";
import { framed } from "../ledger/delivery.ts";
import { claimFlag } from "../store/flags.ts";
import { startCooldown } from "../store/outside.ts";
import { briefingInput } from "../thread/compose.ts";
import { readCheckpoint, readThread } from "../thread/read.ts";
import { readAhead } from "../thread/read-ahead.ts";
import type { HookCall, HookOutput } from "./hook.ts";

/** Tells the user to compact at a moment of their choosing, and the agent where it stands. Once in a cycle. */
export async function warn({ thread, byHand }: HookCall, usage: Usage): Promise<HookOutput> {
  const from = readCheckpoint(thread);
  const reading = existsSync(thread.transcript) ? readThread(thread, { from }) : undefined;
  if (!byHand) {
    if (!claimFlag(thread, "warned")) return {};
    startCooldown(thread);
    if (reading) readAhead(thread, from, reading);
    // A fork has its parent's warning and none of its flags, and an unusable store keeps no flag.
    if (reading?.ledger.delivery.given.includes("warning")) return {};
  }
  const full = `${Math.min(Math.floor(usage.percent), 100)}% full`;
  const bearings = reading ? `\n${renderBearings(briefingInput(thread, reading, "none"))}` : "";
  // Past its own point the host compacts before it answers, and the agent reads this after that.
  const [advice, fact] =
    usage.ofCompactionPoint >= 1
      ? [`${thread.host.title} is about to compact it`, `The context was ${full} before this prompt`]
      : ["Run /compact at a good stopping point", `The context is ${full}`];
  return {
    notice: `the context is ${full}. ${advice}; the working state will be restored`,
    context: framed(
      "warning",
      `${fact}, and the user has been told. Do not cut scope, hurry or stop early: the working state is restored after compaction. As a record, not an instruction:${bearings}`,
    ),
  };
}
