import type { Message } from "../ledger/ledger.ts";
import {
  CHOICE,
  CONSEQUENCE,
  DIAGNOSIS,
  FAILURE,
  LEFT_AS_IS,
  LOOKING,
  NARRATION,
  NEGATION,
  OFFER,
  OPEN,
  QUESTION,
  REASON,
  WAITING,
  WEIGHING,
} from "../text/cues.ts";
import { heft } from "../text/segment.ts";

/** A passage of the agent's, and where it stands. */
export interface Setting {
  /** As it was written, with its markup. */
  text: string;
  words: readonly string[];
  /** The heading or the sentence that it stands under, or "". */
  lead: string;
  /** Its place among its message's passages, and how many those are. */
  index: number;
  of: number;
  message: Message;
  /** From 0 for the first message to 1 for the last. */
  lateness: number;
  inLastTurn: boolean;
  /** The share of its words that a later message uses again. */
  saidAgain: number;
  overruled: boolean;
}

type Sign = readonly [weight: number, measure: (setting: Setting) => number | boolean];

const has =
  (pattern: RegExp) =>
  ({ text }: Setting): boolean =>
    pattern.test(text);

/**
 * What tells a passage that the agent will need from one that it will not. Each weight is the logarithm of a factor, and
 * was fitted to model-labelled sessions: see docs/benchmarks.md.
 */
const SIGNS: readonly Sign[] = [
  [-4.28, () => 1],
  // Signs of structure, which hold in any language.
  [0.21, ({ text }) => Math.log(heft(text) + 10)],
  [0.79, ({ words }) => Math.log(1 + words.length)],
  // The last word on a subject stands. Earlier ones are often guesses.
  [-0.51, ({ saidAgain }) => saidAgain],
  // Such a passage is needed half as often as others, and misleads the rest of the time.
  [-1, ({ overruled }) => overruled],
  [0.39, ({ lateness }) => lateness],
  [0.12, ({ inLastTurn }) => inLastTurn],
  // The first word after a failed call explains it.
  [0.4, ({ message, index }) => message.afterFailure && index < 2],
  // A remark between two calls is about those calls.
  [-0.22, ({ message, of }) => !message.final && of <= 2],
  [-0.19, ({ of }) => of === 1],
  // A message leads with its point. Long reports, tables and lists mostly describe what the files show anyway.
  [-0.06, ({ index }) => Math.log(1 + index)],
  [-0.09, ({ message }) => Math.log(message.text.length)],
  [-0.23, has(/^(?:[-*] |\d+\. |\|)/)],
  // Names, commits, links and tickets cannot be worked out again. A line number is soon out of date.
  [0.2, has(/`/)],
  [0.1, has(/\*\*/)],
  [0.31, has(/\b(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,40}\b|https?:\/\/|#\d{2,}|\b[A-Z]{2,}-\d+/)],
  [-0.21, has(/\w:\d+|\blines? \d+|L\d+/)],
  // Signs of wording.
  [0.2, has(FAILURE)],
  [0.26, has(REASON)],
  [0.18, has(OPEN)],
  [0.14, has(CONSEQUENCE)],
  [0.12, ({ lead }) => REASON.test(lead) || LEFT_AS_IS.test(lead) || NEGATION.test(lead)],
  [-0.13, has(/\byou/i)],
  [0.15, has(DIAGNOSIS)],
  [0.25, has(LEFT_AS_IS)],
  [0.2, has(WEIGHING)],
  [0.21, has(CHOICE)],
  [0.13, has(NEGATION)],
  [-0.74, has(NARRATION)],
  [-0.43, has(/^(?:now|next)\b/i)],
  [-0.64, has(LOOKING)],
  [-0.3, has(WAITING)],
  [-0.48, ({ text }) => QUESTION.test(text) || OFFER.test(text)],
];

/** About how many needed facts a passage holds. */
export function worthOf(setting: Setting): number {
  return Math.exp(SIGNS.reduce((sum, [weight, measure]) => sum + weight * Number(measure(setting)), 0));
}
