import { type Item, withNeeds } from "./page.ts";
import { Said, type Strictness } from "./said.ts";

export interface Candidate {
  item: Item;
  /** Its distinct terms. */
  words: string[];
  /** About how many needed facts it holds, if none of it has been shown. */
  worth: number;
}

/** What an item costs beside its text: a mark, a label, and the reader's effort to place it. */
const BULLET_CHARS = 20;
/** The passages under a lead share it, so each is charged only a part of its size. */
const LEAD_SHARE = 0.3;
/** A leader this close to the next one stays ahead, or many alike would all be worked out again for each pick. */
const NEAR_ENOUGH = 0.95;

export const gainOf = (worth: number, chars: number): number => worth / (BULLET_CHARS + chars);

/** Where a gain belongs in a queue that is sorted by it, after its equals. */
function placeOf(gain: number, queue: readonly { gain: number }[]): number {
  let [low, high] = [0, queue.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((queue[middle]?.gain ?? 0) <= gain) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * The best candidates first, up to about `room` characters. Each pick is the one that is worth most for its size, given
 * what earlier picks have said, and its item is told that gain.
 */
export function byNovelty<T extends Candidate>(candidates: readonly T[], room: number, strictness: Strictness): T[] {
  const said = new Said(candidates.map(({ words }) => words));
  const wordsOf = new Map(candidates.map(({ item, words }) => [item, words]));
  const picked = new Set<Item>();
  const missing = (item: Item): Item[] => withNeeds(item).filter((link) => !picked.has(link));
  const cost = (item: Item): number =>
    item.needs ? missing(item).reduce((sum, link) => sum + link.text.length, 0) : item.text.length;
  const gainAt = ({ worth, item }: T, news: number): number =>
    gainOf(worth * news, item.text.length + LEAD_SHARE * (cost(item) - item.text.length));

  const queue = candidates
    .map((candidate) => ({ candidate, gain: gainAt(candidate, 1) }))
    .sort((a, b) => a.gain - b.gain);
  const ranked: T[] = [];
  // Gains mostly shrink as picks are made, so only the leader's is worked out again.
  for (let used = 0, leader = queue.pop(); leader && used < room; leader = queue.pop()) {
    const { candidate } = leader;
    if (picked.has(candidate.item)) continue;
    leader.gain = gainAt(candidate, said.newsIn(candidate.words, strictness));
    if (leader.gain < NEAR_ENOUGH * (queue.at(-1)?.gain ?? 0)) {
      queue.splice(placeOf(leader.gain, queue), 0, leader);
      continue;
    }
    used += cost(candidate.item);
    for (const link of missing(candidate.item)) {
      picked.add(link);
      said.add(wordsOf.get(link) ?? []);
    }
    candidate.item.gain = leader.gain;
    ranked.push(candidate);
  }
  return ranked;
}
