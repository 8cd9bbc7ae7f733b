import { type Item, withNeeds } from "./page.ts";

export interface Candidate {
  item: Item;
  /** Its distinct terms. */
  words: string[];
  /** About how many needed facts it holds, if none of it has been shown. */
  worth: number;
}

/** What an item costs beside its text: a mark, a label, and the reader's effort to place it. */
const BULLET_CHARS = 20;
/** Each time a word has been shown, its value to further items shrinks to this. */
const REPEAT = 0.45;
/** An item of which half was said before is worth less than half. */
const NEWS_POWER = 1.3;
/** The passages under a lead share it, so each is charged only a part of its size. */
const LEAD_SHARE = 0.3;

export const gainOf = (worth: number, chars: number): number => worth / (BULLET_CHARS + chars);

function rarities(candidates: readonly Candidate[]): Map<string, number> {
  const holders = new Map<string, number>();
  for (const { words } of candidates) for (const word of words) holders.set(word, (holders.get(word) ?? 0) + 1);
  for (const [word, held] of holders) holders.set(word, Math.log(1 + candidates.length / held));
  return holders;
}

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
export function byNovelty<T extends Candidate>(candidates: readonly T[], room: number): T[] {
  const value = rarities(candidates);
  const wordsOf = new Map(candidates.map(({ item, words }) => [item, words]));
  const picked = new Set<Item>();
  const missing = (item: Item): Item[] => withNeeds(item).filter((link) => !picked.has(link));
  const cost = (item: Item): number =>
    item.needs ? missing(item).reduce((sum, link) => sum + link.text.length, 0) : item.text.length;
  const news = ({ words }: T): number => words.reduce((sum, word) => sum + (value.get(word) ?? 0), 0);
  const gainAt = ({ worth, item }: T, newShare: number): number =>
    gainOf(worth * newShare ** NEWS_POWER, item.text.length + LEAD_SHARE * (cost(item) - item.text.length));

  const queue = candidates
    .map((candidate) => ({ candidate, whole: news(candidate) || 1, gain: gainAt(candidate, 1) }))
    .sort((a, b) => a.gain - b.gain);
  const ranked: T[] = [];
  // Gains mostly shrink as picks are made, so only the leader's is worked out again.
  for (let used = 0, leader = queue.pop(); leader && used < room; leader = queue.pop()) {
    const { candidate, whole } = leader;
    if (picked.has(candidate.item)) continue;
    leader.gain = gainAt(candidate, news(candidate) / whole);
    if (leader.gain < (queue.at(-1)?.gain ?? 0)) {
      queue.splice(placeOf(leader.gain, queue), 0, leader);
      continue;
    }
    used += cost(candidate.item);
    for (const link of missing(candidate.item)) {
      picked.add(link);
      for (const word of wordsOf.get(link) ?? []) value.set(word, (value.get(word) ?? 0) * REPEAT);
    }
    candidate.item.gain = leader.gain;
    ranked.push(candidate);
  }
  return ranked;
}
