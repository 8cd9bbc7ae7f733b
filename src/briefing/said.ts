/** Each time a word has been shown, its value to further items shrinks to this. */
const REPEAT = 0.45;
/** The same words may stand in another sense, so they never count as all of it. */
const MOST_SAID = 0.9;

/** Only its latest picks count for a word. Without a bound, a thread that repeats itself takes seconds to rank. */
const MAX_PICKS = 8;

/** How steeply an item's worth falls with the share of its words that any picks have, and that one pick alone has. */
export interface Strictness {
  any: number;
  one: number;
}

/** The words of the items that have been picked, and what that leaves for another to say. Rare words count most. */
export class Said {
  readonly #rarity = new Map<string, number>();
  readonly #picksWith = new Map<string, number[]>();
  #picks = 0;

  /** Takes the distinct words of every item that may be picked. */
  constructor(items: readonly (readonly string[])[]) {
    const holders = this.#rarity;
    for (const words of items) for (const word of words) holders.set(word, (holders.get(word) ?? 0) + 1);
    for (const [word, held] of holders) holders.set(word, Math.log(1 + items.length / held));
  }

  add(words: readonly string[]): void {
    for (const word of words)
      this.#picksWith.set(word, [...(this.#picksWith.get(word) ?? []).slice(1 - MAX_PICKS), this.#picks]);
    this.#picks++;
  }

  /** The share of its worth that an item keeps. */
  newsIn(words: readonly string[], { any, one }: Strictness): number {
    const shared = new Map<number, number>();
    let whole = 0;
    let fresh = 0;
    for (const word of words) {
      const rarity = this.#rarity.get(word) ?? 0;
      const picks = this.#picksWith.get(word) ?? [];
      whole += rarity;
      fresh += rarity * REPEAT ** picks.length;
      for (const pick of picks) shared.set(pick, (shared.get(pick) ?? 0) + rarity);
    }
    if (whole === 0) return 0;
    return (fresh / whole) ** any * (1 - (MOST_SAID * Math.max(0, ...shared.values())) / whole) ** one;
  }
}
