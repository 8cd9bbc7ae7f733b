import { readers } from "../hosts/readers.ts";
import type { Thread } from "../store/home.ts";
import type { Progress } from "../transcript/progress.ts";
import { type WalkRequest, walkThread } from "../transcript/walk.ts";

/** Walks a thread with its host's reader. */
export function walk(thread: Thread, request: Pick<WalkRequest, "from" | "until" | "begin">): Progress {
  return walkThread({ ...request, host: thread.host.name, path: thread.transcript, readers });
}
