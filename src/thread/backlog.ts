import { join } from "node:path";
import * as v from "valibot";
import { canGoOn, collectDigest, type DigestCollector, type DigestScope } from "../notes/digest.ts";
import { Gathered } from "../notes/gathered.ts";
import { nameOf } from "../notes/notes.ts";
import { SETTING_NAMES } from "../settings.ts";
import { removeFile } from "../store/files.ts";
import type { Thread } from "../store/home.ts";
import { writeStored } from "../store/stored.ts";
import { Progress } from "../transcript/progress.ts";
import { derivation, readDerived } from "./derivation.ts";
import { readNotes } from "./live-notes.ts";
import { isFarBeyond } from "./read-ahead.ts";
import { storable, walk } from "./walk.ts";

/** The start of a long thread, thinned as for a digest. A digest that reaches that far back need not read it again. */
const Backlog = v.object({ derivation: v.string(), gathered: Gathered, progress: Progress });
type Backlog = v.InferOutput<typeof Backlog>;

const SHAPES_DIGEST = /^(?:TRANSCRIPT|DIGEST|SQUASH)_/;

const pathOf = (thread: Thread): string => join(thread.folder, "backlog.json");

function keyOf(thread: Thread): string {
  const values = SETTING_NAMES.filter((name) => SHAPES_DIGEST.test(name)).map((name) => thread.settings(name));
  return `${derivation(thread)} ${values.join()}`;
}

const readBacklog = (thread: Thread): Backlog | undefined =>
  readDerived(thread, pathOf(thread), Backlog, keyOf(thread));

function collect(
  thread: Thread,
  backlog: Backlog | undefined,
  until: number,
  scope?: DigestScope,
): { collector: DigestCollector; progress: Progress } {
  let collector = collectDigest(thread.settings, scope);
  const progress = walk(thread, {
    from: backlog?.progress,
    until,
    begin(resumed) {
      collector = collectDigest(thread.settings, scope, resumed ? backlog?.gathered : undefined);
      return collector.sink;
    },
  });
  return { collector, progress };
}

/** Collects the thread from its start, as far as it has been read. */
export function collectWhole(thread: Thread, read: Progress, scope: DigestScope): DigestCollector {
  const backlog = readBacklog(thread);
  const from = backlog && canGoOn(backlog.gathered, scope) ? backlog : undefined;
  return collect(thread, from, read.sources[0].bytes, scope).collector;
}

/** For when the thread no longer begins as it did. */
export function dropBacklog(thread: Thread): void {
  removeFile(pathOf(thread));
}

/** It ends where the notes do, since it is of use only while they cover all of it or none. */
function endOf(thread: Thread, read: Progress): number | undefined {
  const [own] = read.sources;
  const notes = readNotes(thread, read);
  if (!notes?.covers[0]) return own.bytes;
  return notes.covers[0].name === nameOf(own) ? notes.origin.bytes : undefined;
}

/** Brings the backlog up to date, if it lies far behind. The caller holds the thread's lock. */
export function keepBacklog(thread: Thread, read: Progress): void {
  if (!isFarBeyond(read.sources)) return;
  const [backlog, end] = [readBacklog(thread), endOf(thread, read)];
  if (end === undefined) return;
  const [own, ...linked] = read.sources;
  if (!isFarBeyond([{ ...own, bytes: end }, ...linked], backlog?.progress.sources)) return;
  const { collector, progress } = collect(thread, backlog, end);
  writeStored(pathOf(thread), {
    derivation: keyOf(thread),
    gathered: collector.gathered(),
    progress: storable(progress),
  } satisfies Backlog);
}
