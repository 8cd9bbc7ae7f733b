import { join } from "node:path";
import * as v from "valibot";
import { Attempt } from "../notes/attempt.ts";
import { makeFolder } from "./files.ts";
import { claimFolder } from "./folder.ts";
import type { Home, Thread } from "./home.ts";
import { readStored, writeStored } from "./stored.ts";

/** The small records that hooks leave for each other and for `doctor`. */

const Window = v.object({ window: v.number(), model: v.string() });
export type Window = v.InferOutput<typeof Window>;

export const readWindow = (thread: Thread): Window | undefined =>
  readStored(thread, join(thread.folder, "window.json"), Window);

export function writeWindow(thread: Thread, window: Window): void {
  claimFolder(thread);
  writeStored(join(thread.folder, "window.json"), window);
}

/** The newest call for notes in this store: the primary's attempt, then the fallback's if it ran. */
export const readAttempts = (home: Home): Attempt[] =>
  readStored(home, join(home.root, "backend.json"), v.array(Attempt)) ?? [];
export const writeAttempts = (home: Home, attempts: Attempt[]): void =>
  writeStored(join(home.root, "backend.json"), attempts);

/** Why the thread's last compaction brought no new notes. Empty if it did, or if there was nothing new. */
export const readNotesProblem = (thread: Thread): string =>
  readStored(thread, join(thread.folder, "problem.json"), v.string()) ?? "";
export const writeNotesProblem = (thread: Thread, problem: string): void =>
  writeStored(join(thread.folder, "problem.json"), problem);

const Seen = v.object({
  at: v.number(),
  version: v.string(),
  settings: v.record(v.string(), v.string()),
  /** The variables whose values could not be used. */
  bad: v.optional(v.array(v.string()), []),
});
export type Seen = v.InferOutput<typeof Seen>;

export const readSeen = (home: Home): Seen | undefined => readStored(home, join(home.root, "seen.json"), Seen);

export function writeSeen(home: Home, seen: Seen): void {
  makeFolder(home.root);
  writeStored(join(home.root, "seen.json"), seen);
}
