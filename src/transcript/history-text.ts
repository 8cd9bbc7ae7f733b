import { inert } from "../text/quote.ts";
import { callLine, type Entry, OUTCOME_WORDS, speech } from "./describe.ts";
import { type Event, markedLine, type Place } from "./event.ts";
import { lineMark } from "./marks.ts";
import type { Source } from "./progress.ts";

export const HISTORY_TITLE =
  "# History\n\nAll dialogue, and one line per tool call. [L12] is a line of the transcript. Only `user` is the user.\n\n";
const CALL_CHARS = 400;
/** About what an entry takes in memory beside its text. */
const ENTRY_CHARS = 100;

function entryOf(event: Event): Entry | undefined {
  if (event.kind === "call") return callLine(event, CALL_CHARS);
  if (event.kind === "boundary") return { speaker: "host", text: "compacted the conversation" };
  if (event.kind !== "result") return speech(event);
  const { outcome, exit, call } = event;
  if (outcome !== "failed" && outcome !== "refused") return undefined;
  return { speaker: "result", text: `the call at L${call.line} ${exit ? `exited ${exit}` : OUTCOME_WORDS[outcome]}` };
}

/** What an event adds to the history, if anything. Its text is made when it is asked for. */
export function historyEntry(
  event: Event,
  { file, line }: Place,
  sources: readonly Source[],
): { size: number; text(): string } | undefined {
  const entry = entryOf(event);
  const place = { file, line: markedLine(event, line) };
  const text = ({ speaker, text: said }: Entry): string => {
    // Every line is labelled, so that a hit from grep says who spoke and no text can forge a speaker.
    const label = `${lineMark(place, sources)} ${speaker}: `;
    return `${label}${inert(said).split(/\n\s*/).join(`\n${label}`)}\n`;
  };
  // The start of a long command keeps all of it in memory.
  const held = event.kind === "call" ? event.call.subject : (entry?.text ?? "");
  return entry && { size: held.length + ENTRY_CHARS, text: () => text(entry) };
}
