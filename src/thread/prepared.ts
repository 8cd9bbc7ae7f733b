import { type Stats, statSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { Delivery } from "../ledger/delivery.ts";
import { readFocus } from "../store/focus.ts";
import type { Thread } from "../store/home.ts";
import { othersAtWork, waitForJobs } from "../store/jobs.ts";
import { readStored, writeStored } from "../store/stored.ts";
import { Progress } from "../transcript/progress.ts";
import { derivation } from "./derivation.ts";
import { Rendered } from "./look.ts";

/** The briefing as the worker rendered it while the host wrote its summary. */
const Prepared = v.object({
  ...Rendered.entries,
  key: v.string(),
  at: v.number(),
  /** The transcript as it was then, if all of it had been read. */
  stamp: v.optional(v.string()),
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

const statOf = (path: string): Stats | undefined => statSync(path, { throwIfNoEntry: false });
const stampOf = (stats: Stats | undefined): string => `${stats?.size} ${stats?.ino} ${stats?.ctimeMs}`;

export function writePrepared(thread: Thread, rendered: Rendered, delivery: Delivery, progress: Progress): void {
  const stats = statOf(thread.transcript);
  const readWhole = stats?.size === progress.sources[0].bytes && progress.missing.length === 0;
  writeStored(pathOf(thread), {
    ...rendered,
    key: keyOf(thread),
    at: Date.now(),
    delivery,
    stamp: readWhole ? stampOf(stats) : undefined,
    progress,
  } satisfies Prepared);
}

function storedPrepared(thread: Thread): Prepared | undefined {
  const prepared = readStored(thread, pathOf(thread), Prepared);
  return prepared?.key === keyOf(thread) ? prepared : undefined;
}

/** A worker on its first read of a large transcript has a head start, and a second reader would only slow it down. */
export async function waitForFirstRead(thread: Thread): Promise<void> {
  if ((statOf(thread.transcript)?.size ?? 0) <= LARGE_BYTES || !othersAtWork(thread.folder, "job")) return;
  const before = stampOf(statOf(pathOf(thread)));
  if (storedPrepared(thread)) return;
  await waitForJobs([thread.folder], thread.settings("NOTES_WAIT"), () => stampOf(statOf(pathOf(thread))) !== before);
}

/** The prepared briefing, if nothing has happened since that would change it. */
export async function readPrepared(thread: Thread, until: number | undefined): Promise<Prepared | undefined> {
  const prepared = storedPrepared(thread);
  if (!prepared || Math.abs(Date.now() - prepared.at) > FRESH_MS) return undefined;
  if (until === undefined && prepared.stamp === stampOf(statOf(thread.transcript))) return prepared;
  const delivery = (await import("./since.ts")).deliverySince(thread, prepared, until);
  return delivery && { ...prepared, delivery };
}
