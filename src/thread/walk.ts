import { readers } from "../hosts/readers.ts";
import type { Thread } from "../store/home.ts";
import { cleanData } from "../text/clean.ts";
import type { Progress } from "../transcript/progress.ts";
import { sanitize } from "../transcript/sanitize.ts";
import { type WalkRequest, walkThread } from "../transcript/walk.ts";

/** Walks a thread with its host's reader. All that is stored, sent or shown passes through here, and is redacted. */
export function walk(thread: Thread, { begin, ...range }: Pick<WalkRequest, "from" | "until" | "begin">): Progress {
  return walkThread({
    ...range,
    host: thread.host.name,
    path: thread.transcript,
    readers,
    begin(resumed) {
      const sink = begin(resumed);
      return (event, place, sources) => sink(sanitize(event), place, sources);
    },
  });
}

/** A reader remembers the calls that are still open, as they were typed. */
export function storable(progress: Progress): Progress {
  return { ...progress, reader: cleanData(progress.reader) };
}
