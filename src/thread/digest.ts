import { renderFacts } from "../briefing/briefing.ts";
import type { BriefingInput } from "../briefing/input.ts";
import { type Said, saidIn } from "../notes/credit/said.ts";
import type { DigestCollector, DigestScope } from "../notes/digest.ts";
import { isCovered, type Notes } from "../notes/notes.ts";
import { backendInput } from "../notes/prompt.ts";
import type { Thread } from "../store/home.ts";
import type { Place } from "../transcript/event.ts";
import { collectWhole } from "./backlog.ts";
import type { Reading } from "./read.ts";

export interface NotesRequest {
  input: string;
  said: Said[];
  hasNews: boolean;
}

/** What a collector saw while the ledger was folded: everything after these lines, by file. */
export interface Collected {
  collector: DigestCollector;
  after: readonly number[];
}

/** What a backend is sent. Earlier lines are read again only if the digest reaches back past what was collected. */
export function notesRequest(
  thread: Thread,
  reading: Reading,
  briefing: BriefingInput,
  collected?: Collected,
  force = false,
): NotesRequest {
  const { settings } = thread;
  const { progress } = reading;
  const notes: Notes | undefined = briefing.notes;
  const covered = (place: Place): boolean => isCovered(notes, place, progress.sources);
  const every = settings("INCREMENTAL_REFRESH");
  const whole =
    force || settings("TRANSCRIPT_MODE") !== "incremental" || (every > 0 && ((notes?.replies ?? 0) + 1) % every === 0);

  const scope: DigestScope = { isCovered: covered, whole };
  const suffices = collected?.after.every((line, file) => line === 0 || (!whole && covered({ file, line })));
  const collector =
    collected && suffices && !collected.collector.isSkewed(scope)
      ? collected.collector
      : collectWhole(thread, progress, scope);
  const digest = collector.finish(progress, scope);
  return {
    input: backendInput({ notes, facts: renderFacts(briefing), digest: digest.text, focus: briefing.focus }),
    said: [...digest.said, ...saidIn(reading.ledger)],
    hasNews: digest.hasNews,
  };
}
