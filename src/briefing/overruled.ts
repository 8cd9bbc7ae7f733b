import type { Message } from "../ledger/ledger.ts";
import { CONCEDES, GUESSES, SECOND_THOUGHT } from "../text/cues.ts";
import { terms } from "../text/segment.ts";

/** A message owns up to a mistake at its start. */
const OPENING_CHARS = 200;
/** What it then says of the mistake is not far from there. */
const CORRECTION_CHARS = 3000;
/** With this share of its words in the correction, a passage is what was corrected. */
const SAME_SUBJECT = 0.3;

/** Tells the passages of a message that the agent most likely no longer stands by. `next` is the message after it. */
export function overruledIn(
  { text: whole, final }: Message,
  next: Message | undefined,
): (text: string, words: readonly string[]) => boolean {
  const takesBack = next !== undefined && CONCEDES.test(next.text.slice(0, OPENING_CHARS));
  const corrected = new Set(takesBack ? terms(next.text.slice(0, CORRECTION_CHARS)) : []);
  const doubtAt = whole.search(SECOND_THOUGHT);
  return (text, words) =>
    (takesBack && words.filter((word) => corrected.has(word)).length > SAME_SUBJECT * words.length) ||
    (doubtAt > 0 && whole.slice(0, doubtAt).includes(text)) ||
    // The work went on, and settled a guess one way or the other.
    (!final && next !== undefined && GUESSES.test(text));
}
