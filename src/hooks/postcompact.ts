import { claimFlag, clearFlag, expectBriefing } from "../store/flags.ts";
import { claimFolder } from "../store/folder.ts";
import { endCooldown } from "../store/outside.ts";
import type { Hook } from "./hook.ts";
import { waitForTranscript } from "./wait-for-transcript.ts";

/** The compaction really happened: a new cycle begins. It prints nothing, since neither host lets it inject. */
export const postcompact: Hook = async ({ thread, byHand }) => {
  if (byHand) return undefined;
  endCooldown(thread);
  await waitForTranscript(thread);
  clearFlag(thread, "warned");
  // Where SessionStart came first, what it sent was for this compaction.
  if (thread.host.startsAfterBoundary) expectBriefing(thread);
  else claimFlag(thread, "expected");
  // Flags fail in silence, so this is what logs an unusable store.
  claimFolder(thread);
  return undefined;
};
