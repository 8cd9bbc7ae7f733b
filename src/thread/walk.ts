import { HOSTS } from "../hosts/hosts.ts";
import { readers } from "../hosts/readers.ts";
import { unmasked } from "../ledger/swapped.ts";
import { settingsFrom } from "../settings.ts";
import type { Thread } from "../store/home.ts";
import { cleanData } from "../text/clean.ts";
import { addPattern } from "../text/user-pattern.ts";
import type { Progress, Source } from "../transcript/progress.ts";
import { sanitize } from "../transcript/sanitize.ts";
import { type WalkRequest, walkThread } from "../transcript/walk.ts";

/** What the user hides on one host stays hidden when its conversation is handed to the other. */
function honourPatternOf(source: Source | undefined, { host }: Thread): void {
  if (source && source.host !== host.name)
    addPattern(settingsFrom(HOSTS[source.host].configuredEnv(), () => {})("REDACT"));
}

/** Walks a thread with its host's reader. All that is stored, sent or shown passes through here, and is redacted. */
export function walk(thread: Thread, { begin, ...range }: Pick<WalkRequest, "from" | "until" | "begin">): Progress {
  return walkThread({
    ...range,
    host: thread.host.name,
    path: thread.transcript,
    readers,
    begin(resumed) {
      const sink = begin(resumed);
      let known = 1;
      return (event, place, sources) => {
        for (; known < sources.length; known++) honourPatternOf(sources[known], thread);
        sink(unmasked(sanitize(event)), place, sources);
      };
    },
  });
}

/** A reader remembers the calls that are still open, as they were typed. */
export function storable(progress: Progress): Progress {
  return { ...progress, reader: cleanData(progress.reader) };
}
