import type { At } from "../ledger/ledger.ts";
import { repeatsUnpinned } from "../ledger/pins.ts";
import { contradictsFacts } from "../notes/contradiction.ts";
import { isCovered, type Note } from "../notes/notes.ts";
import { withoutFrameTags } from "../text/quote.ts";
import { terms } from "../text/segment.ts";
import { lineMark } from "../transcript/marks.ts";
import { focusOn } from "./focus.ts";
import type { BriefingInput } from "./input.ts";
import { gainOf } from "./novelty.ts";
import type { Item } from "./page.ts";
import { NOTE } from "./worth.ts";

/** Whether the work went on after the notes were written. A prompt that sets a compaction off may come just after them. */
export function notesAreOlder({ notes, notesFailed, ledger, sources }: BriefingInput): boolean {
  const missed = (at: At | undefined): boolean =>
    at !== undefined && !isCovered(notes, at, sources) && at.seq > (notes?.savedAt?.seq ?? 0);
  return notes !== undefined && (missed(ledger.acted) || (notesFailed && missed(ledger.request?.at)));
}

export function notesLine(input: BriefingInput): string {
  const { notes, sources } = input;
  if (!notes) return "No model wrote notes.";
  const written = notes.savedAt
    ? `saved by the agent at ${lineMark(notes.savedAt, sources)}`
    : `written by a model at ${new Date(notes.writtenAt).toISOString().slice(0, 16)}Z`;
  const age = notesAreOlder(input)
    ? "They are OLDER: they predate this compaction and miss the latest work."
    : "They cover the work up to this compaction.";
  return `Items marked "Note" were ${written} and are not the user's words. ${age}`;
}

/** Those of the present moment first, then the lasting ones by focus and age. */
export function noteItems(input: BriefingInput): Item[] {
  const { notes, ledger } = input;
  const focused = focusOn(input.focus);
  const computed = ({ section }: Note): boolean =>
    (section === "TaskList Summary" && ledger.tasks.length > 0) ||
    (section === "Skills Invoked" && ledger.skills.length > 0);
  const shown = (notes?.items ?? [])
    .map((note, index) => ({ note, index }))
    .filter(
      ({ note }) => !computed(note) && !contradictsFacts(note.text, ledger) && !repeatsUnpinned(ledger, note.text),
    );
  const ranked = shown.map(({ note, index }) => {
    const stale = !note.id && note.round < (notes?.round ?? 0);
    const text = `Note${stale ? " (older)" : ""}: ${withoutFrameTags(note.text)}`;
    // A constraint binds however old it is.
    const age = ((notes?.round ?? 0) - note.round) * (note.section === "Constraints and Blockers" ? 0.3 : 1);
    return {
      item: { section: note.section, text, order: index - 1e6, gain: gainOf(NOTE, text.length) },
      rank: age - (note.id || stale ? 0 : 1) - 100 * focused(terms(note.text)),
    };
  });
  return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
}
