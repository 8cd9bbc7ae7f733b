import type { Message } from "../ledger/ledger.ts";
import {
  CHOICE,
  FAILURE,
  NARRATION,
  OFFER,
  OPEN,
  POINTS_BACK,
  QUESTION,
  REASON,
  SETBACK,
  WAITING,
} from "../text/cues.ts";
import { type Passage, passages } from "../text/passages.ts";
import { inert } from "../text/quote.ts";
import { heft, terms } from "../text/segment.ts";
import { focusOn } from "./focus.ts";
import type { BriefingInput } from "./input.ts";
import { type Item, withNeeds } from "./page.ts";

export const CONCLUSIONS = "The agent's earlier conclusions (not the user's words)";

const PASSAGE_CHARS = 90;
/** A passage that needs more than this around it does not stand alone. */
const MAX_CHAIN_CHARS = 520;
/** With fewer words of substance, a remark on a tool call or a question means nothing once its moment has passed. */
const SELF_CONTAINED = 7;
/** With fewer, no sentence does. */
const FRAGMENT = 4;
const MAX_CODE_CHARS = 220;

/** What a passage's wording adds to its worth, by what the agent would lose with it. */
const WORDING = [
  { cue: FAILURE, worth: 0.4 },
  { cue: REASON, worth: 0.5 },
  { cue: CHOICE, worth: 0.4 },
  { cue: OPEN, worth: 0.4 },
  // A commit, a link or a ticket cannot be worked out again.
  { cue: /\b(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,40}\b|https?:\/\/|#\d{2,}|\b[A-Z]{2,}-\d+/, worth: 0.4 },
];
/** The last word of a turn sums it up. The first word after a failed call explains it. */
const FINAL = 0.15;
const AFTER_FAILURE = 0.4;
/** A message leads with its point. */
const OPENING = 0.2;
const BASE = 0.6;
const MARK_CHARS = 10;
/** Each time a word has been shown, its worth to further passages shrinks to this. */
const REPEAT = 0.4;

export interface Conclusion {
  item: Item;
  about: "failure" | "open" | "decision";
  words: string[];
}

interface Candidate extends Conclusion {
  worth: number;
  gain: number;
}

const ADDRESS = /https?:\/\/\S*\/([^\s/]+)/g;
const INTERJECTION =
  /^(?:(?:ah|hmm|ha|ok(?:ay)?|right|yeah|good|great|perfect|excellent|wait|interesting)(?:[,.!]| —) )+(?=\S)/i;

/** Markup that costs room and says nothing. Links to files keep their label, and links to the web their address. */
export function plain(text: string): string {
  return text
    .replace(/\[([^\]\n]{1,200})\]\(([^)\s]{1,400})\)/g, (_link, label: string, target: string) =>
      target.startsWith("http") ? target : label,
    )
    .replace(/^#{1,6} (.*?):?$|^\*\*([^*]*?):?\*\*:?$/, "$1$2:")
    .replace(/^[-*+•] /, "• ")
    .replace(INTERJECTION, "")
    .replace(/`([^`]*)`/g, (span, code: string) => (/^[\w./#@:()=-]{2,}$/.test(code) ? code : span))
    .replaceAll("**", "");
}

const onlyAnnounces = (text: string): boolean => NARRATION.test(text) && !REASON.test(text) && !FAILURE.test(text);

function worthOf({ form }: Passage, text: string, index: number, message: Message): number {
  const wording = WORDING.reduce((sum, { cue, worth }) => sum + (cue.test(text) ? worth : 0), 0);
  const setting =
    (message.final ? FINAL : 0) + (message.afterFailure && index < 2 ? AFTER_FAILURE : 0) + (index === 0 ? OPENING : 0);
  // What was still running in mid-turn has ended since, and the turn's last word says how.
  const announces =
    onlyAnnounces(text) || (!message.final && WAITING.test(text)) ? 0.2 : NARRATION.test(text) ? 0.6 : 1;
  // Reasons are given in prose. Lists, tables and long reports mostly describe what the files show anyway.
  const shape = (/^(?:• |\d+\. |\|)/.test(text) ? 0.8 : 1) / (1 + message.text.length / 500) ** 0.1;
  return (
    shape *
    (BASE + wording + setting) *
    announces *
    (QUESTION.test(text) || OFFER.test(text) ? 0.5 : 1) *
    (form === "code" ? 0.8 : 1)
  );
}

/** Rare words say more, but one that nobody came back to is likely an aside, and a bare number a line or a count. */
function wordValue(word: string, holders: number, total: number): number {
  return Math.sqrt(Math.log(1 + total / holders)) * (holders === 1 ? 0.7 : 1) * (/^\d+$/.test(word) ? 0.5 : 1);
}

function candidatesOf(message: Message, weight: (words: string[]) => number): Candidate[] {
  const found = passages(message.text, PASSAGE_CHARS, NARRATION);
  const items: Item[] = [];
  return found.flatMap((passage, index): Candidate[] => {
    const text = passage.form === "code" ? `\`${passage.text}\`` : plain(passage.text);
    const position = { index, of: found.length, label: "", quoted: false };
    const item: Item = {
      section: CONCLUSIONS,
      at: message.at,
      text: inert(text),
      passage: position,
      needs: items[passage.needs ?? -1],
    };
    items.push(item);
    const chain = withNeeds(item);
    const whole = chain.map((link) => link.text).join(" ");
    // The parts of an address are not so many things said.
    const words = [...new Set(terms(text.replace(ADDRESS, "$1")))];
    const orphaned =
      (!item.needs && words.length < (POINTS_BACK.test(text) ? SELF_CONTAINED : FRAGMENT)) ||
      (passage.form === "code" && (!item.needs || text.length > MAX_CODE_CHARS));
    if (passage.form === "lead" || orphaned || heft(whole) < 25 || (chain.length > 1 && whole.length > MAX_CHAIN_CHARS))
      return [];
    if ((NARRATION.test(text) || QUESTION.test(text)) && !REASON.test(text) && words.length < SELF_CONTAINED) return [];
    const about = SETBACK.test(text) ? "failure" : OPEN.test(text) && !CHOICE.test(text) ? "open" : "decision";
    return [{ item, about, words, worth: worthOf(passage, text, index, message) * weight(words), gain: 0 }];
  });
}

/** Where a gain belongs in a queue that is sorted by it, after its equals. */
function placeOf(gain: number, queue: readonly Candidate[]): number {
  let [low, high] = [0, queue.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((queue[middle] as Candidate).gain <= gain) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * The agent's passages, best first, up to about `room` characters. Each pick is the one that says most for its size
 * that earlier picks have not said.
 */
export function rankConclusions({ ledger, focus }: BriefingInput, room: number): Conclusion[] {
  const { messages } = ledger;
  const focused = focusOn(focus);
  const candidates = messages.flatMap((message, index) => {
    const fromEnd = messages.length - 1 - index;
    // The last two messages say where the work stands.
    const recency = fromEnd < 2 ? 2 : 1 - (0.25 * fromEnd) / messages.length;
    return candidatesOf(message, (words) => recency * (1 + 2 * focused(words)));
  });
  const holders = new Map<string, number>();
  for (const { words } of candidates) for (const word of words) holders.set(word, (holders.get(word) ?? 0) + 1);
  const value = new Map([...holders].map(([word, held]) => [word, wordValue(word, held, candidates.length)]));
  const wordsOf = new Map(candidates.map(({ item, words }) => [item, words]));
  const picked = new Set<Item>();
  const missing = (item: Item): Item[] => withNeeds(item).filter((link) => !picked.has(link));
  const cost = (item: Item): number => missing(item).reduce((sum, link) => sum + link.text.length, 0);
  // A lead counts half, since the passages under it share it.
  const gainOf = ({ item, words, worth }: Candidate): number =>
    (worth * words.reduce((sum, word) => sum + (value.get(word) ?? 0), 0)) /
    (MARK_CHARS + (item.text.length + cost(item)) / 2);

  // Gains mostly shrink as picks are made, so only the leader's is worked out again.
  for (const candidate of candidates) candidate.gain = gainOf(candidate);
  const queue = candidates.sort((a, b) => a.gain - b.gain);
  const ranked: Conclusion[] = [];
  for (let used = 0, leader = queue.pop(); leader && used < room; leader = queue.pop()) {
    if (picked.has(leader.item)) continue;
    const gain = gainOf(leader);
    if (gain < (queue.at(-1)?.gain ?? 0)) {
      leader.gain = gain;
      queue.splice(placeOf(gain, queue), 0, leader);
      continue;
    }
    used += cost(leader.item);
    for (const link of missing(leader.item)) {
      picked.add(link);
      for (const word of wordsOf.get(link) ?? []) value.set(word, (value.get(word) ?? 0) * REPEAT);
    }
    ranked.push(leader);
  }
  return ranked;
}
