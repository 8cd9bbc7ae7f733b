import { appendFileSync, renameSync, truncateSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { inert } from "../text/quote.ts";
import { withFile } from "../transcript/bytes.ts";
import { callLine, type Entry, OUTCOME_WORDS, speech } from "../transcript/describe.ts";
import type { Event } from "../transcript/event.ts";
import { markedLine } from "../transcript/event.ts";
import { fingerprint } from "../transcript/fingerprint.ts";
import { lineMark } from "../transcript/marks.ts";
import type { Sink } from "../transcript/source.ts";
import { HISTORY_NAME } from "./documents.ts";
import { draftOf, FILE_MODE, removeFile } from "./files.ts";

const TITLE =
  "# History\n\nAll dialogue, and one line per tool call. [L12] is a line of the transcript. Only `user` is the user.\n\n";
const CALL_CHARS = 400;
const FLUSH_CHARS = 256 * 1024;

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

function entryOf(event: Event): Entry | undefined {
  if (event.kind === "call") return callLine(event, CALL_CHARS);
  if (event.kind === "boundary") return { speaker: "host", text: "compacted the conversation" };
  if (event.kind !== "result") return speech(event);
  const { outcome, exit, call } = event;
  if (outcome !== "failed" && outcome !== "refused") return undefined;
  return { speaker: "result", text: `the call at L${call.line} ${exit ? `exited ${exit}` : OUTCOME_WORDS[outcome]}` };
}

export interface HistoryWriter {
  sink: Sink;
  /** Throws if any write failed. */
  finish(): HistoryEnd;
}

/** Goes on after the first `keptBytes` of the history, or starts a new one beside it if that is 0. */
export function openHistory(folder: string, keptBytes: number): HistoryWriter {
  const path = keptBytes > 0 ? historyPath(folder) : draftOf(historyPath(folder));
  let pending = keptBytes > 0 ? "" : TITLE;
  let failure: unknown;
  // What lies past the kept length was written by a worker that died before its checkpoint.
  if (keptBytes > 0) truncateSync(path, keptBytes);
  else removeFile(path);

  // A full disk must not end the walk, which the briefing depends on.
  const flush = (): void => {
    try {
      if (!failure) appendFileSync(path, pending, { mode: FILE_MODE });
    } catch (error) {
      failure = error;
    }
    pending = "";
  };
  return {
    sink(event, place, sources) {
      const entry = entryOf(event);
      if (!entry) return;
      // Every line is labelled, so that a hit from grep says who spoke and no text can forge a speaker.
      const label = `${lineMark({ file: place.file, line: markedLine(event, place.line) }, sources)} ${entry.speaker}: `;
      pending += `${label}${inert(entry.text).split(/\n\s*/).join(`\n${label}`)}\n`;
      if (pending.length > FLUSH_CHARS) flush();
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
