import { setTimeout as sleep } from "node:timers/promises";

export const PATIENCE_MS = 120_000;

/** Polls `check` until it gives a truthy value, and returns that. `what` is a text, or a function that gives one. */
export async function waitFor(what, check, timeoutMs = PATIENCE_MS) {
  const deadline = Date.now() + timeoutMs;
  while (Date.now() < deadline) {
    const value = await check();
    if (value) return value;
    await sleep(20);
  }
  throw new Error(`Timed out waiting for ${typeof what === "function" ? await what() : what}`);
}
