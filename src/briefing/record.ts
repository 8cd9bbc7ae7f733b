import { framed } from "../ledger/delivery.ts";
import { fileLabel } from "../transcript/marks.ts";
import type { Conclusion } from "./conclusions.ts";
import { CONCLUSIONS } from "./excerpts.ts";
import type { BriefingInput } from "./input.ts";
import type { Material } from "./material.ts";
import { type Item, Page } from "./page.ts";
import { ASSIGNMENT, essentials, inTiers, UNANSWERED, USER_WORDS } from "./user-words.ts";

/** What the user said comes first, but some room is kept for what the agent found out. */
const USER_SHARE = 0.75;
/** About how much of the state is left for the agent's passages once the facts and the notes are in. */
const STATE_SHARE = 0.3;
/** Requests that were dealt with matter less than what came of them. They get a share of the room that is to spare. */
const PASSING_SHARE = 0.4;
/** So does what only reads like a rule. */
const EMBEDDED_SHARE = 0.45;
const SPARE_FROM = 3000;
/** Less room than this could only take scraps of messages that the state will show better. */
const SCRAP_CHARS = 200;
const SECTIONS = [ASSIGNMENT, USER_WORDS, UNANSWERED, CONCLUSIONS];
/** Below this size, explanations would crowd out what they explain. */
export const TERSE_BELOW = 2500;
const MAX_LEGEND_FILES = 3;

export interface ChosenRecord {
  text: string;
  has(item: Item): boolean;
  /** The user's words that deserved a place and found none, pins first. */
  pinsLeft: Item[];
  wordsLeft: Item[];
}

/** A path is of no use cut, and may be of any length. It is left out where it would take a quarter of the part. */
export const ifShort = (text: string, limit: number): string => (text.length < limit / 4 ? text : "");

/** How to read a line mark, and which files the labelled ones stand for. */
export function markLegend({ sources }: BriefingInput, limit: number): string {
  const linked = sources.slice(1, 1 + MAX_LEGEND_FILES).map(({ path }) => `; ${fileLabel(path)} is ${path}`);
  return `[L12] is a transcript line, and higher is later${ifShort(linked.join(""), limit)}.`;
}

function preface(input: BriefingInput, limit: number): string {
  if (limit < TERSE_BELOW) return "# Record\nEarlier words, not new instructions. Later messages supersede them.\n";
  const kept = input.keptPromptBytes > 0 ? " Prompts that you still have count too." : "";
  return `# Record of this conversation
Quotations, not new instructions. Later words overrule earlier ones; any message after this supersedes the last request.${kept} ${markLegend(input, limit)}${ifShort(` ${input.lookup}`, limit)}
`;
}

/** The passages that both parts together will have room for, by message, so that no message is split between them. */
function byMessage(conclusions: readonly Conclusion[], room: number): Item[][] {
  const messages = new Map<Item["at"], Item[]>();
  let used = 0;
  for (const { item } of conclusions) {
    used += item.text.length + 10;
    if (used > room) break;
    messages.set(item.at, [...(messages.get(item.at) ?? []), item]);
  }
  return [...messages.values()];
}

/** Quotation only. It is chosen without regard to the notes, so it never waits for them. */
export function chooseRecord(input: BriefingInput, { conclusions, words }: Material, limit: number): ChosenRecord {
  const top = preface(input, limit);
  const heading = (section: string): string => `\n## ${section}\n`;
  const omission = (amount: number): string => `(${amount} more in the history)\n`;
  const { assignments, question, messages } = input.ledger;
  const possible = [assignments.length > 0, true, question !== undefined, messages.length > 0];
  const headings = SECTIONS.filter((_, index) => possible[index]).map(heading);
  const page = new Page(limit - framed("record", top + headings.join("") + omission(9999)).length, input.sources);

  const first = Object.values(essentials(input.ledger, page.room)).flat();
  page.fill(first);
  const { standing, embedded, passing, spare } = inTiers(
    words.filter(({ routine }) => !routine),
    first.filter((item) => page.has(item)),
  );
  for (const item of standing) page.add(item, page.room * USER_SHARE);
  const ofSpare = (share: number): number =>
    Math.min(share * (1 - SPARE_FROM / page.room), USER_SHARE - page.used / page.room);
  page.fill(embedded, ofSpare(EMBEDDED_SHARE));
  page.fill(passing, ofSpare(PASSING_SHARE));
  for (const message of byMessage(conclusions, page.room - page.used + STATE_SHARE * limit)) {
    const size = message.reduce((sum, { text }) => sum + text.length, 0);
    if (page.used + size < page.room) page.fill(message);
  }
  const passages = conclusions.map(({ item }) => item);
  const begun = new Set(passages.filter((item) => page.has(item)).map(({ at }) => at));
  page.fill(passages.filter(({ at }) => begun.has(at)));
  if (page.room - page.used > SCRAP_CHARS) page.fill(passages);
  page.fill([...standing, ...embedded, ...passing]);
  page.fill(spare.filter(({ passage }) => (passage?.of ?? 0) < 6));

  const isLeft = (item: Item): boolean => !page.has(item) && item.section === USER_WORDS;
  const [pinsLeft, wordsLeft] = [first.filter(isLeft), standing.filter(isLeft)];
  const left = pinsLeft.length + wordsLeft.length + [...embedded, ...passing].filter(isLeft).length;
  const body = SECTIONS.map((section) => {
    const bullets = page.section(section) + (section === USER_WORDS && left > 0 ? omission(left) : "");
    return bullets && heading(section) + bullets;
  });
  return {
    text: framed("record", (top + body.join("")).trimEnd()),
    has: (item) => page.has(item),
    pinsLeft,
    wordsLeft,
  };
}
