import { withoutMarks } from "../notes/wording.ts";
import { VERDICT } from "../text/cues.ts";
import { terms } from "../text/segment.ts";
import { lineMark } from "../transcript/marks.ts";
import type { Source } from "../transcript/progress.ts";
import type { Conclusion } from "./conclusions.ts";
import type { Item } from "./page.ts";

/** Notes and quotations tell of the same things, and the marks in a note say which. */

/** With this much of its subject in another text, a passage or a note says nothing new. */
const SAID_BY_NOTE = 0.8;
const SAID_BY_RECORD = 0.6;
/** The factor on the worth of a passage that has all of its subject in a note that cites it. */
const CITED = 10;

const termsOf = ({ text }: Item): Set<string> => new Set(terms(withoutMarks(text).replace(/^Note.*?: /, "")));

const shareIn = (words: readonly string[], known: ReadonlySet<string>): number =>
  words.filter((word) => known.has(word)).length / words.length;

const cites = (note: Item, { at }: Item, sources: readonly Source[]): boolean =>
  at !== undefined && note.text.includes(lineMark(at, sources));

/** Whether a note only repeats what is quoted from the lines that it cites. One that passes judgement on it does more. */
export function repeatsQuoted(note: Item, quoted: readonly Item[], sources: readonly Source[]): boolean {
  if (note.section === "Constraints and Blockers" || VERDICT.test(note.text)) return false;
  const cited = quoted.flatMap((item) => (cites(note, item, sources) ? item.text : [])).join(" ");
  return shareIn([...termsOf(note)], new Set(terms(cited))) >= SAID_BY_RECORD;
}

/** Gives the factor on a passage's worth: none if a `shown` note says the same, and more if a note builds on it. */
export function besideNotes(
  notes: readonly Item[],
  shown: (note: Item) => boolean,
  sources: readonly Source[],
): (passage: Conclusion) => number {
  const subjects = notes.map((note) => ({ note, subject: termsOf(note) }));
  return ({ item, words }) => {
    let closest = 0;
    for (const { note, subject } of subjects) {
      const share = shareIn(words, subject);
      if (share >= SAID_BY_NOTE && shown(note)) return 0;
      if (share > closest && cites(note, item, sources)) closest = share;
    }
    return CITED ** closest;
  };
}
