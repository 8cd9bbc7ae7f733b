import type { Ledger } from "../ledger/ledger.ts";
import { comparable } from "../text/segment.ts";
import type { Source } from "../transcript/progress.ts";
import { type Said, saidIn } from "./credit/said.ts";
import { isCovered, type Note, type Notes, noNotes } from "./notes.ts";
import { parseReply, type ReplyItem } from "./reply.ts";
import { ID_LETTERS, type Section } from "./sections.ts";
import { creditsFalsely } from "./verify.ts";
import { likeness, sharedWords, type Wording, withoutMarks, wordingOf } from "./wording.ts";

/** Far more than twenty compactions bring. Past it the notes that were confirmed longest ago go. */
const MAX_LASTING_NOTES = 2000;
/** A correction keeps about this much of a note's words. With less, the model has only numbered its own items. */
const CORRECTION_SHARE = 0.3;

const bare = (text: string): string => comparable(withoutMarks(text)).replace(/[ .。]{1,4}$/, "");

/** A note or an item, with its wording worked out once. */
type Worded<T> = T & { key: string; wording: Wording };
const worded = <T extends { text: string }>(item: T): Worded<T> => ({
  ...item,
  key: bare(item.text),
  wording: wordingOf(item.text),
});

function corrects(item: Worded<ReplyItem>, note: Worded<Note>): boolean {
  if (!item.id || item.id !== note.id) return false;
  const fewest = Math.min(item.wording.words.size, note.wording.words.size);
  return sharedWords(item.wording, note.wording).length >= CORRECTION_SHARE * fewest;
}

const isCopy = (a: Worded<{ section: Section }>, b: Worded<{ section: Section }>): boolean =>
  a.section === b.section && a.key === b.key;

/** Writes the items that repeat or correct a note over it. Returns the others. */
function absorb(notes: Worded<Note>[], items: readonly Worded<ReplyItem>[], round: number): Worded<ReplyItem>[] {
  const pass = (
    from: readonly Worded<ReplyItem>[],
    fits: (item: Worded<ReplyItem>, note: Worded<Note>) => boolean,
    rewrites: boolean,
  ): Worded<ReplyItem>[] =>
    from.filter((item) => {
      // A note takes one item only: a second is another note, however like it.
      const note = notes.find((old) => old.round < round && fits(item, old));
      if (note) Object.assign(note, { round }, rewrites && { text: item.text, wording: item.wording });
      return !note;
    });
  const is =
    (kind: ReturnType<typeof likeness>) =>
    (item: Worded<ReplyItem>, note: Worded<Note>): boolean =>
      item.section === note.section && likeness(item.wording, note.wording) === kind;

  const unnumbered = pass(pass(items, isCopy, true), corrects, true);
  const fresh = pass(pass(unnumbered, is("same"), true), is("less"), false);
  // Only a backend that restates stored notes is taken to have reworded one. From any other, a near twin is news.
  const restates = fresh.length < items.length - items.filter(({ id }) => id).length;
  return restates ? pass(fresh, is("close"), true) : fresh;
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
  // A note that was checked when it was stored may quote a turn that is out of reach by now.
  const known = new Set(stored.items.map(({ text }) => bare(text)));
  const refused = new Set(reply.filter(({ text }) => !known.has(bare(text)) && creditsFalsely(text, said)));
  const given = reply.filter((item) => !item.retires && !refused.has(item)).map(worded);
  const replaced = new Set<Section>(given.flatMap(({ replaces }) => replaces));
  const retired = new Set(reply.filter(({ retires }) => retires).map(({ id }) => id));
  // A reply that invents the user's word may have lifted a constraint on the strength of it.
  const retires = ({ id, section }: Note): boolean =>
    retired.has(id) && (refused.size === 0 || section !== "Constraints and Blockers");
  const notes = stored.items.filter((note) => !replaced.has(note.section) && !retires(note)).map(worded);

  for (const item of absorb(notes, given, round)) {
    if (notes.some((note) => isCopy(item, note))) continue;
    const letter = ID_LETTERS[item.section];
    notes.push({ ...item, id: letter ? `${letter}${++serial}` : "", round });
  }
  const kept = new Set(notes.toSorted((a, b) => b.round - a.round).slice(0, MAX_LASTING_NOTES));
  const items = notes
    .filter((note) => kept.has(note))
    .map((note): Note => ({ section: note.section, id: note.id, text: note.text, round: note.round }));
  return { notes: { ...stored, items, serial, round }, refused: [...refused].map(({ text }) => text) };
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
