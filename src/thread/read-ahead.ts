import type { Thread } from "../store/home.ts";
import { othersAtWork } from "../store/jobs.ts";
import type { Source } from "../transcript/progress.ts";
import type { Reading } from "./read.ts";
import { refreshDocuments } from "./start.ts";

/** A worker reads this much in a small part of the time that the host takes for its summary. */
const QUICKLY_READ_BYTES = 8 * 1024 * 1024;

const bytesOf = (sources: readonly Source[]): number => sources.reduce((sum, { bytes }) => sum + bytes, 0);

export const isFarBeyond = (read: readonly Source[], stored: readonly Source[] = []): boolean =>
  bytesOf(read) - bytesOf(stored) > QUICKLY_READ_BYTES;

/**
 * A hook has read the thread and keeps nothing of that. If it lay far beyond the checkpoint, a worker stores it now, or
 * the next compaction would have to read it all before its backend could start.
 */
export function readAhead(thread: Thread, checkpoint: Reading | undefined, { progress }: Reading): void {
  if (isFarBeyond(progress.sources, checkpoint?.progress.sources) && !othersAtWork(thread.folder, "job"))
    refreshDocuments(thread);
}
