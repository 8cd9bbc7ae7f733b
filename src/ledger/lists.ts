import { oneLine, shorten } from "../text/shorten.ts";

const MAX_LABEL_CHARS = 200;

/** A name for an item of a list. */
export const label = (text: string): string => shorten(oneLine(text.slice(0, 2 * MAX_LABEL_CHARS)), MAX_LABEL_CHARS);

/** Removes and returns the newest item that matches. */
export function take<T>(items: T[], matches: (item: T) => boolean): T | undefined {
  const index = items.findLastIndex(matches);
  return index < 0 ? undefined : items.splice(index, 1)[0];
}

/** Adds an item as the newest. Past `max`, the oldest that may go does, else the oldest of all. */
export function append<T>(items: T[], item: T, max: number, mayGo: (item: T) => boolean = () => true): void {
  if (items.push(item) > max) items.splice(Math.max(items.findIndex(mayGo), 0), 1);
}

/** The best items that fit in `room`, in their old order. */
export function keepBest<T>(
  items: readonly T[],
  room: number,
  worth: (item: T, index: number) => number,
  size: (item: T) => number,
): T[] {
  const ranked = items.map((item, index) => ({ item, worth: worth(item, index) })).sort((a, b) => b.worth - a.worth);
  const kept = new Set<T>();
  let used = 0;
  for (const { item } of ranked) {
    if (used + size(item) > room) continue;
    used += size(item);
    kept.add(item);
  }
  return items.filter((item) => kept.has(item));
}
