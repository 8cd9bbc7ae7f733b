import { existsSync, statSync } from "node:fs";
import type { Thread } from "../store/home.ts";

/** Gives the host the time to write what has just happened. */
export function transcriptCatchUp({ host }: Thread): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, host.transcriptLagMs));
}

/** Throws if there is no transcript. A new session's may be about to appear. */
export async function waitForTranscript(thread: Thread): Promise<void> {
  if (!existsSync(thread.transcript)) await transcriptCatchUp(thread);
  if (!statSync(thread.transcript).isFile()) throw new Error(`${thread.transcript} is not a regular file`);
}
