import type { Thread } from "../store/home.ts";
import { othersAtWork } from "../store/jobs.ts";
import type { Progress } from "../transcript/progress.ts";
import type { Reading } from "./read.ts";
import { refreshDocuments } from "./start.ts";

/** A worker reads this much in a small part of the time that the host takes for its summary. */
const QUICKLY_READ_BYTES = 8 * 1024 * 1024;

const bytesOf = (progress: Progress | undefined): number =>
  progress?.sources.reduce((sum, { bytes }) => sum + bytes, 0) ?? 0;

export const isFarBeyond = (read: Progress, stored: Progress | undefined): boolean =>
  bytesOf(read) - bytesOf(stored) > QUICKLY_READ_BYTES;

/**
 * A hook has read the thread and keeps nothing of that. If it lay far beyond the checkpoint, a worker stores it now, or
 * the next compaction would have to read it all before its backend could start.
 */
export function readAhead(thread: Thread, checkpoint: Reading | undefined, { progress }: Reading): void {
  if (isFarBeyond(progress, checkpoint?.progress) && !othersAtWork(thread.folder, "job")) refreshDocuments(thread);
}
