import { appendFileSync, renameSync, truncateSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { withFile } from "../transcript/bytes.ts";
import { fingerprint } from "../transcript/fingerprint.ts";
import { HISTORY_TITLE, historyEntry } from "../transcript/history-text.ts";
import type { Sink } from "../transcript/source.ts";
import { HISTORY_NAME } from "./documents.ts";
import { draftOf, FILE_MODE, removeFile } from "./files.ts";

/** Writing waits for this much, so that a worker has mostly started its backend by then. */
const FLUSH_CHARS = 6 * 1024 * 1024;

export const historyPath = (folder: string): string => join(folder, HISTORY_NAME);

/** The history as a checkpoint left it. */
export const HistoryEnd = v.object({ bytes: v.number(), fingerprint: v.number() });
export type HistoryEnd = v.InferOutput<typeof HistoryEnd>;

export function historyReaches(folder: string, end: HistoryEnd): boolean {
  try {
    return withFile(historyPath(folder), (file) => fingerprint(file, end.bytes) === end.fingerprint);
  } catch {
    return false;
  }
}

export interface HistoryWriter {
  sink: Sink;
  /** Throws if any write failed. */
  finish(): HistoryEnd;
}

/** Goes on after the first `keptBytes` of the history, or starts a new one beside it if that is 0. */
export function openHistory(folder: string, keptBytes: number): HistoryWriter {
  const path = keptBytes > 0 ? historyPath(folder) : draftOf(historyPath(folder));
  let pending: (() => string)[] = keptBytes > 0 ? [] : [() => HISTORY_TITLE];
  let pendingChars = 0;
  let failure: unknown;
  // What lies past the kept length was written by a worker that died before its checkpoint.
  if (keptBytes > 0) truncateSync(path, keptBytes);
  else removeFile(path);

  // A full disk must not end the walk, which the briefing depends on.
  const flush = (): void => {
    try {
      if (!failure) appendFileSync(path, pending.map((text) => text()).join(""), { mode: FILE_MODE });
    } catch (error) {
      failure = error;
    }
    [pending, pendingChars] = [[], 0];
  };
  return {
    sink(event, place, sources) {
      const entry = historyEntry(event, place, sources);
      if (!entry) return;
      pending.push(entry.text);
      pendingChars += entry.size;
      if (pendingChars > FLUSH_CHARS) flush();
    },
    finish() {
      flush();
      if (failure && keptBytes === 0) removeFile(path);
      if (failure) throw failure;
      renameSync(path, historyPath(folder));
      return withFile(historyPath(folder), (file) => ({ bytes: file.size, fingerprint: fingerprint(file, file.size) }));
    },
  };
}
