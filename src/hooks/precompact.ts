import { expectBriefing } from "../store/flags.ts";
import { writeFocus } from "../store/focus.ts";
import { claimFolder } from "../store/folder.ts";
import { shorten } from "../text/shorten.ts";
import { startWorker } from "../thread/start.ts";
import { MAX_FOCUS_CHARS } from "../transcript/own.ts";
import type { Hook } from "./hook.ts";
import { waitForTranscript } from "./wait-for-transcript.ts";

/** Hands over to the worker and prints nothing: Claude Code would add any output to its summariser's instructions. */
export const precompact: Hook = async (call) => {
  const { thread, payload } = call;
  await waitForTranscript(thread);
  const typed = payload.custom_instructions?.trim();
  const focus = typed ? shorten((await import("../text/clean.ts")).clean(typed), MAX_FOCUS_CHARS) : "";
  if (call.byHand) return (await import("./precompact-by-hand.ts")).precompactByHand(call, focus);

  // First, since an empty flag fits even on a full disk.
  expectBriefing(thread);
  claimFolder(thread);
  writeFocus(thread, focus);
  startWorker(thread, { kind: "compaction", promptId: payload.prompt_id, model: payload.model, hostPid: process.ppid });
  return undefined;
};
