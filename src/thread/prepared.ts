import { statSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { Delivery } from "../ledger/delivery.ts";
import { readFocus } from "../store/flags.ts";
import type { Thread } from "../store/home.ts";
import { othersAtWork, waitForJobs } from "../store/jobs.ts";
import { readStored, writeStored } from "../store/stored.ts";
import { Progress } from "../transcript/progress.ts";
import { derivation } from "./derivation.ts";

/** What the user is told of a briefing. */
const Summary = v.object({
  empty: v.boolean(),
  contents: v.string(),
  notes: v.picklist(["none", "older", "current"]),
  trouble: v.string(),
});
export type Summary = v.InferOutput<typeof Summary>;

const Rendered = v.object({ record: v.string(), state: v.string(), summary: Summary });
export type Rendered = v.InferOutput<typeof Rendered>;

/** A thread as it is now: what it has been given, and the means to render what it is owed. */
export interface Look {
  delivery: Delivery;
  prepared: boolean;
  /** Where the notes that it will render may be, if they have not been read yet. */
  notesFolders: string[];
  render(budget: number): Rendered;
}

/** The briefing as the worker rendered it while the host wrote its summary. */
const Prepared = v.object({
  ...Rendered.entries,
  key: v.string(),
  at: v.number(),
  stamp: v.string(),
  delivery: Delivery,
  progress: Progress,
});
export type Prepared = v.InferOutput<typeof Prepared>;

/** Git's state is part of it, so it does not keep. */
const FRESH_MS = 10 * 60 * 1000;

const LARGE_BYTES = 16 * 1024 * 1024;

const pathOf = (thread: Thread): string => join(thread.folder, "prepared.json");
const keyOf = (thread: Thread): string =>
  `${derivation(thread)} ${thread.settings("BRIEFING_CHARS")} ${readFocus(thread)}`;

function stampOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return `${stats?.size} ${stats?.ino} ${stats?.ctimeMs}`;
}

export function writePrepared(thread: Thread, rendered: Rendered, delivery: Delivery, progress: Progress): void {
  writeStored(pathOf(thread), {
    ...rendered,
    key: keyOf(thread),
    at: Date.now(),
    delivery,
    stamp: stampOf(thread.transcript),
    progress,
  } satisfies Prepared);
}

function storedPrepared(thread: Thread): Prepared | undefined {
  const prepared = readStored(thread, pathOf(thread), Prepared);
  return prepared?.key === keyOf(thread) ? prepared : undefined;
}

/** A worker on its first read of a large transcript has a head start, and a second reader would only slow it down. */
export async function waitForFirstRead(thread: Thread): Promise<void> {
  const isLarge = (statSync(thread.transcript, { throwIfNoEntry: false })?.size ?? 0) > LARGE_BYTES;
  if (!isLarge || !othersAtWork(thread.folder, "job")) return;
  const before = stampOf(pathOf(thread));
  if (storedPrepared(thread)) return;
  await waitForJobs([thread.folder], thread.settings("NOTES_WAIT"), () => stampOf(pathOf(thread)) !== before);
}

/** The prepared briefing, if nothing has happened since that would change it. */
export async function readPrepared(thread: Thread, until: number | undefined): Promise<Prepared | undefined> {
  const prepared = storedPrepared(thread);
  if (!prepared || Math.abs(Date.now() - prepared.at) > FRESH_MS) return undefined;
  const { stamp, progress, delivery } = prepared;
  const readWhole = until === undefined && stamp.startsWith(`${progress.sources[0].bytes} `);
  if (readWhole && progress.missing.length === 0 && stamp === stampOf(thread.transcript)) return prepared;
  return (await import("./since.ts")).onlyCompactedSince(thread, progress, delivery, until) ? prepared : undefined;
}
