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
import type { Setting } from "./surroundings.ts";

const has =
  (pattern: RegExp) =>
  ({ text }: Setting): boolean =>
    pattern.test(text);

/** What tells a passage that the agent will need from one that it will not, whatever its language. */
export const SIGNS = {
  base: () => 1,
  length: ({ text }) => Math.log(heft(text) + 10),
  words: ({ words }) => Math.log(1 + words.length),
  // The last word on a subject stands. Earlier ones are often guesses.
  saidAgain: ({ usage }) => usage.saidAgain,
  fresh: ({ usage }) => usage.fresh,
  introduced: ({ usage }) => usage.introduced,
  commonplace: ({ usage }) => usage.commonplace,
  asked: ({ usage }) => usage.asked,
  lateness: ({ age, messages }) => 1 - age / messages,
  age: ({ age }) => Math.log(1 + age),
  // The last two messages say where the work stands.
  closing: ({ age }) => age < 2,
  // The first word after a failed call explains it.
  afterFailure: ({ message, index }) => message.afterFailure && index < 2,
  final: ({ message }) => message.final,
  // A remark between two calls is about those calls.
  remark: ({ message, of }) => !message.final && of <= 2,
  workAfter: ({ workAfter }) => Math.log(1 + Math.min(workAfter, 60)),
  // A message leads with its point. Long reports, tables and lists mostly describe what the files show anyway.
  alone: ({ of }) => of === 1,
  first: ({ index }) => index === 0,
  last: ({ index, of }) => index === of - 1,
  depth: ({ index }) => Math.log(1 + index),
  position: ({ index, of }) => index / of,
  messageLength: ({ message }) => Math.log(message.text.length),
  messagePassages: ({ of }) => Math.log(of),
  listed: has(/^(?:[-*] |\d+\. |\|)/),
  code: ({ form }) => form === "code",
  // A line or two is most often a command to run.
  shortCode: ({ form, text }) => form === "code" && text.length < 90,
  lead: ({ form }) => form === "lead",
  // Names, commits, links and tickets cannot be worked out again. A line number is soon out of date.
  name: has(/`/),
  reference: has(/\b(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,40}\b|https?:\/\/|#\d{2,}|\b[A-Z]{2,}-\d+/),
  lineNumber: has(/\w:\d+|\blines? \d+|L\d+/),
  failure: has(FAILURE),
  reason: has(REASON),
  open: has(OPEN),
  consequence: has(CONSEQUENCE),
  underReason: ({ item: { needs } }) => !!needs && [REASON, LEFT_AS_IS, NEGATION].some((cue) => cue.test(needs.text)),
  diagnosis: has(DIAGNOSIS),
  leftAsIs: has(LEFT_AS_IS),
  weighing: has(WEIGHING),
  choice: has(CHOICE),
  negation: has(NEGATION),
  narration: has(NARRATION),
  looking: has(LOOKING),
  waiting: has(WAITING),
  asks: ({ text }) => QUESTION.test(text) || OFFER.test(text),
} satisfies Record<string, (setting: Setting) => number | boolean>;
