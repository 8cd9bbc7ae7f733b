import { existsSync } from "node:fs";
import { PARTS } from "../ledger/delivery.ts";
import { deliver } from "./deliver.ts";
import type { Hook } from "./hook.ts";

/** One handler for each part, so that each has the host's whole limit. They run in parallel and need not talk. */
export const sessionstart: Hook = async (call) => {
  const { thread, payload, argument } = call;
  const parts = PARTS.filter((part) => argument === undefined || part === argument);
  if (parts.length === 0) throw new Error(`the part must be ${PARTS.join(" or ")}`);
  if (payload.source === "startup" || payload.source === "clear") return undefined;
  // A new fork has no file yet. It starts with a copy of its parent's context, the briefing included.
  if (payload.source === "fork" && !existsSync(thread.transcript)) return undefined;
  return deliver(call, { parts, compacted: payload.source === "compact", contested: false });
};
