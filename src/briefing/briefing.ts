import { framed, type Part } from "../ledger/delivery.ts";
import type { Section } from "../notes/sections.ts";
import { inline } from "../text/quote.ts";
import { rankConclusions, subjectOf } from "./conclusions.ts";
import { factLists } from "./facts.ts";
import type { BriefingInput } from "./input.ts";
import { gather } from "./material.ts";
import { type Item, Page } from "./page.ts";
import { isOpenTask, planLines } from "./plan.ts";
import { chooseRecord } from "./record.ts";
import { renderState } from "./state.ts";
import type { BesideRecord } from "./state-choice.ts";
import { ASSIGNMENT, essentials, inTiers, UNANSWERED } from "./user-words.ts";

export type Briefing = Record<Part, string>;

/** The state file has room for all that the ledger and the notes can hold. */
const STATE_FILE_CHARS = 4_000_000;
/** Even there, a long request is cut as if for a record of this size. */
const STATE_FILE_QUOTE_ROOM = 20_000;
const DIGEST_FACT_CHARS = 5000;

/** Both parts, each within half of `budget`. */
export function renderBriefing(input: BriefingInput, budget: number, material = gather(input)): Briefing {
  const limit = Math.floor(budget / 2);
  const record = chooseRecord(input, material, limit);
  const state = renderState(input, material, { ...record, others: [] }, limit - framed("state", "").length);
  return { record: record.text, state: framed("state", state) };
}

/** The state with nothing left out for the record's sake. */
export function renderStateFile(input: BriefingInput, material = gather(input)): string {
  const { assignments, request, question, pins } = essentials(input.ledger, STATE_FILE_QUOTE_ROOM);
  const { standing, embedded, passing } = inTiers(material.words, request);
  const under = (section: Section, label: string, items: Item[]): BesideRecord["others"] =>
    items.map((item) => ({ item, section, label: `${label}: ` }));
  const record: BesideRecord = {
    has: () => false,
    pinsLeft: pins,
    wordsLeft: [...standing, ...embedded],
    others: [
      ...under("Active Plan", ASSIGNMENT, assignments),
      ...under("Current Phase", "User", request),
      ...under("Current Phase", UNANSWERED, question),
      ...under("Session Decisions", "User", passing),
    ],
  };
  return `${renderState(input, material, record, STATE_FILE_CHARS)}\n`;
}

/** The computed facts alone, for a backend to build on. */
export function renderFacts(input: BriefingInput): string {
  const page = new Page(DIGEST_FACT_CHARS, input.sources);
  const lists = factLists(input);
  for (const { items, share } of lists) page.fill(items, 1.5 * share);
  const sections = new Set(lists.flatMap(({ items }) => items.map(({ section }) => section)));
  return (
    [...sections].map((section) => page.section(section) && `${section}:\n${page.section(section)}`).join("") || "None."
  );
}

/** Plan, phase and latest decision, a line each. */
export function renderBearings(input: BriefingInput): string {
  const { ledger, notes } = input;
  const noted = (section: string): string | undefined =>
    notes?.items.findLast((note) => note.section === section)?.text;
  const task = ledger.tasks.find(({ status }) => status === "in_progress") ?? ledger.tasks.find(isOpenTask);
  const recent = { ...input, ledger: { ...ledger, messages: ledger.messages.slice(-10) } };
  const decided = rankConclusions(recent, 1000).filter(({ item }) => subjectOf(item) === "decision" && !item.needs);
  const latest = decided.toSorted((a, b) => (b.item.at?.seq ?? 0) - (a.item.at?.seq ?? 0))[0]?.item.text;
  const lines = {
    Plan: planLines(input).find(({ active }) => active)?.text ?? noted("Active Plan"),
    Phase: task?.text ?? ledger.messages.at(-1)?.text ?? noted("Current Phase"),
    "Latest decision": latest ?? noted("Session Decisions"),
  };
  return Object.entries(lines)
    .map(([name, text]) => `${name}: ${inline(text ?? "none recorded", 240)}`)
    .join("\n");
}
