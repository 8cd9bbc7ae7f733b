import type { Ledger } from "../ledger/ledger.ts";
import { terms } from "../text/segment.ts";
import type { Source } from "../transcript/progress.ts";
import { isCovered, type Note, type Notes, noNotes } from "./notes.ts";
import { parseReply, type ReplyItem } from "./reply.ts";
import { ID_LETTERS, type Section } from "./sections.ts";
import { creditsFalsely, type Said, saidIn } from "./verify.ts";

/** Far more than twenty compactions bring. Past it the notes that were confirmed longest ago go. */
const MAX_LASTING_NOTES = 2000;
const NEGATION = /\b(?:not|no|never)\b|n't|ない|ず|不/i;

/** The same words, in any order and with any line marks. A changed number, name or negation makes a different note. */
function gist(text: string): string {
  const words = new Set(terms(text.replace(/\[[\w:, –-]*L\d[\w:, –-]*\]/g, "")));
  return `${NEGATION.test(text)} ${[...words].sort().join(" ")}`;
}

export interface Merged {
  notes: Notes;
  /** Items that credited the user with words that are in no turn of theirs. */
  refused: string[];
}

/** Lays a reply over the stored notes. What the reply does not mention stays. */
export function mergeReply(stored: Notes, reply: readonly ReplyItem[], said: readonly Said[]): Merged {
  const round = stored.round + 1;
  let { serial } = stored;
  const known = new Set(stored.items.map(({ text }) => gist(text)));
  // A note that was checked when it was stored may quote a turn that is out of reach by now.
  const refused = reply.filter(({ text }) => !known.has(gist(text)) && creditsFalsely(text, said));
  const accepted = reply.filter((item) => !refused.includes(item));
  const replaced = new Set<Section>(
    accepted.filter(({ retires, section }) => !retires && !ID_LETTERS[section]).map(({ section }) => section),
  );
  const retired = new Set(accepted.filter(({ retires }) => retires).map(({ id }) => id));
  const items: Note[] = stored.items
    .filter(({ section, id }) => !replaced.has(section) && !retired.has(id))
    .map((note) => ({ ...note }));
  const byGist = new Map(items.map((note) => [note.section + gist(note.text), note]));

  for (const { section, id, text } of accepted.filter(({ retires }) => !retires)) {
    const letter = ID_LETTERS[section];
    // A model that numbers its own items from 1 again must not overwrite stored notes on other subjects.
    const related = (note: Note): boolean =>
      terms(note.text).some((word) => !/^l\d+$/.test(word) && text.toLowerCase().includes(word));
    const changed =
      letter && id ? items.find((note) => note.id === id && note.round < round && related(note)) : undefined;
    const note = byGist.get(section + gist(text)) ?? changed;
    if (note) Object.assign(note, { text, round });
    else {
      const added = { section, id: letter ? `${letter}${++serial}` : "", text, round };
      items.push(added);
      byGist.set(section + gist(text), added);
    }
  }
  const kept = new Set(items.toSorted((a, b) => b.round - a.round).slice(0, MAX_LASTING_NOTES));
  return {
    notes: { ...stored, items: items.filter((note) => kept.has(note)), serial, round },
    refused: refused.map(({ text }) => text),
  };
}

/** The notes with every manual save that came after them. Saves live in the transcript, so a rewind undoes them. */
export function withSaves(stored: Notes | undefined, ledger: Ledger, sources: readonly Source[]): Notes | undefined {
  let notes = stored;
  for (const save of ledger.saves.filter(({ at }) => !isCovered(stored, at, sources))) {
    const { missing, items } = parseReply(save.text);
    if (missing.length === 0)
      notes = { ...mergeReply(notes ?? noNotes(), items, saidIn(ledger)).notes, savedAt: save.at };
  }
  return notes;
}
