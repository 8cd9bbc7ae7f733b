import { SAVE_TAG } from "../ledger/save.ts";
import { readWindow, writeWindow } from "../store/status.ts";
import type { Hook } from "./hook.ts";
import { waitForTranscript } from "./wait-for-transcript.ts";

export const stop: Hook = async (call) => {
  const { thread, payload, byHand } = call;
  // Claude Code tells only this hook the size of the window, and the warning needs it.
  const [window, model] = [payload.context_window?.context_window_size, payload.model ?? ""];
  const known = window ? readWindow(thread) : undefined;
  if (window && !byHand && (known?.window !== window || known.model !== model)) writeWindow(thread, { window, model });
  if (payload.last_assistant_message?.includes(`<${SAVE_TAG}>`)) return (await import("./receipt.ts")).receipt(call);
  await waitForTranscript(thread);
  return undefined;
};
