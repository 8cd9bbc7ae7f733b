import { lastAsked } from "../ledger/request.ts";
import type { Section } from "../notes/sections.ts";
import { passages } from "../text/passages.ts";
import { inline } from "../text/quote.ts";
import { type Conclusion, subjectOf } from "./conclusions.ts";
import { laidOut } from "./excerpts.ts";
import type { BriefingInput } from "./input.ts";
import type { Material } from "./material.ts";
import { noteItems } from "./notes.ts";
import { gainOf } from "./novelty.ts";
import { besideNotes, repeatsQuoted } from "./overlap.ts";
import type { Item, Page } from "./page.ts";
import type { ChosenRecord } from "./record.ts";
import { STILL_HOLDS } from "./worth.ts";

const HOME_SECTION: Record<ReturnType<typeof subjectOf>, Section> = {
  failure: "Failed Attempts",
  open: "Constraints and Blockers",
  decision: "Session Decisions",
};
/** The notes are judgement, which nothing else gives, but they may not crowd out the facts and quotations. */
const NOTES_SHARE = 0.42;
const RECENT_MESSAGES = 10;
const USER_OVERFLOW_SHARE = 0.4;
/** What a note keeps of its worth when the record quotes what it says. */
const REPEATED = 0.1;
/** What a passage keeps of its worth when the rest of its message is in the record. */
const PARTED = 0.4;

/** The opening of the agent's last message. */
function lastProgress({ ledger }: BriefingInput): Item[] {
  const message = ledger.messages.at(-1);
  const stale = lastAsked(ledger) > (message?.at.seq ?? 0);
  const found = passages(message?.text.slice(0, 1000) ?? "", 200);
  const end = found.findIndex(({ form }) => form !== "lead");
  const shown = found.slice(0, end < 0 ? undefined : end + 1);
  const opening = shown.map(laidOut).join(" ") + (shown.length < found.length ? " …" : "");
  return message && opening
    ? [
        {
          section: "Current Phase",
          at: message.at,
          text: `The agent last said${stale ? ", before the last request" : ""}: ${inline(opening, 220)}`,
        },
      ]
    : [];
}

/** What was open many messages ago has most likely been dealt with, and must not pass for a blocker. */
function homeOf(item: Item, { ledger }: BriefingInput): Section {
  const about = subjectOf(item);
  const isOld = (item.at?.seq ?? 0) < (ledger.messages.at(-RECENT_MESSAGES)?.at.seq ?? 0);
  return HOME_SECTION[about === "open" && isOld ? "decision" : about];
}

/** The same passage in another section. `copies` keeps the passages of one message linked there. */
function moved(item: Item, section: Section, label: string, copies: Map<Item, Item>): Item {
  const known = copies.get(item);
  if (known?.section === section) return known;
  const copy: Item = {
    ...item,
    section,
    needs: item.needs && moved(item.needs, section, label, copies),
    ...(item.passage
      ? { passage: { ...item.passage, label: label + item.passage.label } }
      : { text: label + item.text }),
  };
  copies.set(item, copy);
  copy.heading = item.heading && moved(item.heading, section, label, copies);
  return copy;
}

/** What the state need not show, and what is left for it to show. */
export interface BesideRecord extends Omit<ChosenRecord, "text"> {
  /** What else a record would hold. Only the state file has room for it. */
  others: { item: Item; section: Section; label: string }[];
}

export interface Choice {
  /** The items whose absence is counted. */
  listed: Item[];
  /** All items, best first. */
  rest: Item[];
}

/** Fills the state's page: each list up to its share, and then whatever is worth most for its size. */
export function chooseState(
  page: Page,
  input: BriefingInput,
  { conclusions, lists, words: said }: Material,
  record: BesideRecord,
  roomy: boolean,
): Choice {
  const copies = new Map<Item, Item>();
  const userItems = (items: Item[]): Item[] =>
    items.map((item) => {
      const copy = moved(item, item.answers ? "Session Decisions" : "Constraints and Blockers", "User: ", copies);
      return Object.assign(copy, { gain: gainOf(STILL_HOLDS, item.text.length) });
    });
  const notes = noteItems(input);
  const quoted = [...conclusions, ...said].map(({ item }) => item).filter(record.has);
  const repeated = notes.filter((note) => repeatsQuoted(note, quoted, input.sources));
  for (const note of repeated) note.gain = (note.gain ?? 0) * REPEATED;
  const [pins, words] = [userItems(record.pinsLeft), userItems(record.wordsLeft)];
  page.fill(pins);
  for (const { items, share, tier } of lists) if (tier === "urgent") page.fill(items, share);
  const progress = lastProgress(input);
  page.fill(progress, 0.15);
  page.fill(
    notes.filter((note) => !repeated.includes(note)),
    NOTES_SHARE,
  );
  page.fill(words, USER_OVERFLOW_SHARE);
  for (const { items, share, tier } of lists) if (!tier || (tier === "past" && roomy)) page.fill(items, share);

  const noted = besideNotes(notes, (note) => page.has(note), input.sources);
  const isNews = ({ item }: Conclusion): boolean =>
    !record.has(item) && !progress.some(({ at, text }) => at === item.at && text.includes(item.text));
  const begun = new Set(quoted.map(({ at }) => at));
  // A message's passages stay together, in the section that its best one belongs to.
  const best = new Map(conclusions.toReversed().map(({ item }) => [item.at, item]));
  const homes = new Map([...best].map(([at, item]) => [at, homeOf(item, input)]));
  const sentences = conclusions.filter(isNews).flatMap((passage) => {
    const { item } = passage;
    const factor = noted(passage) * (begun.has(item.at) ? PARTED : 1);
    if (factor === 0) return [];
    const copy = moved(item, homes.get(item.at) as Section, "Agent: ", copies);
    return Object.assign(copy, { gain: (item.gain ?? 0) * factor });
  });
  const others = record.others.map(({ item, section, label }) => moved(item, section, label, copies));
  const listed = [...pins, ...notes, ...lists.flatMap(({ items }) => items), ...words, ...others];
  const rest = [...listed, ...sentences].sort((a, b) => (b.gain ?? 0) - (a.gain ?? 0));
  page.fill(rest);

  return { listed, rest };
}
