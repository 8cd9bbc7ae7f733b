import { inert } from "../text/quote.ts";
import type { Place } from "../transcript/event.ts";
import { lineMark } from "../transcript/marks.ts";
import type { Source } from "../transcript/progress.ts";
import type { Content } from "./digest-entries.ts";

export interface Entry extends Place, Content {
  /** The line that its mark names. */
  shownLine: number;
  offset: number;
  turn: number;
  /** Set for the user's words: what they answered. */
  about?: string | undefined;
}

/** The entries that stay within `cap`, in their order. The lowest rank goes first, and within a rank the oldest. */
export function fit<T extends { rank: number }>(entries: readonly T[], cap: number, size: (entry: T) => number): T[] {
  let excess = entries.reduce((sum, entry) => sum + size(entry), 0) - cap;
  const dropped = new Set<T>();
  for (const entry of excess > 0 ? entries.toSorted((a, b) => a.rank - b.rank) : []) {
    if (excess <= 0) break;
    dropped.add(entry);
    excess -= size(entry);
  }
  return entries.filter((entry) => !dropped.has(entry));
}

/** Only a label starts a line. A message's own further lines are set off, so its text cannot forge a speaker. */
export function render(entries: readonly Entry[], dropped: number, cap: number, sources: readonly Source[]): string {
  const lines = entries.map((entry) => {
    const text = inert(entry.text()).trim().replace(/\n\s*/g, "\n  | ");
    return {
      rank: entry.rank,
      text: `${lineMark({ file: entry.file, line: entry.shownLine }, sources)} ${entry.speaker}: ${text}\n`,
    };
  });
  const omission = (amount: number): string => `(${amount} entries left out for space, tool lines first)\n`;
  const kept = fit(lines, cap - omission(dropped + lines.length).length, ({ text }) => Buffer.byteLength(text));
  const left = dropped + lines.length - kept.length;
  return (left > 0 ? omission(left) : "") + kept.map(({ text }) => text).join("");
}
