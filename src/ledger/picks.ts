import { oneLine, shorten } from "../text/shorten.ts";

/** "Do 2 and 3" or "B" says nothing without the items of the agent's list that it names. */

/** A reply names its pick at its start. */
const OPENING_CHARS = 80;
const MAX_PICKS = 4;
const PICKS_CHARS = 135;
/** With no more lines than this after it, a list is the one that the message ends on. */
const CLOSING_LINES = 4;

const { raw } = String;
const LABEL = "([1-9a-d])";
const BEFORE_PICK = raw`^|[,+&#(、案と]|\b(?:do|with|for|option|fix|tackle|like|try|use|take|pick|prefer|and|or|except|just|only)\b`;
const AFTER_PICK = raw`$|[,+&)!、。でをとのに番案]|[.:](?!\w)| [-–—+&]| (?:and|or|too|then|first|is|as well|please|but|for now)\b`;
/** A label where a count or an article could not stand: not as in "fix 2 files" or "do a review". */
const PICK = new RegExp(`(?<=${BEFORE_PICK}) ?${LABEL}(?=${AFTER_PICK})`, "gi");
/** The start of an item: `2.`, `**B)**`, `### Option 2:`, `(b)` or a table's `| 2 |`. */
const ITEM = new RegExp(
  raw`^[#*|\s-]{0,8}(?:(?:option|approach|案|選択肢) ?|[(#])?${LABEL}\**(?:[.):](?!\d)|：| [|–—-])`,
  "i",
);

export const labelOf = (line: string): string | undefined => ITEM.exec(line)?.[1]?.toLowerCase();

/** The line with this label, unless the message has several lists and ends on none of them. */
function itemNamed(lines: readonly string[], label: string): string | undefined {
  const labels = lines.map(labelOf);
  const named = lines.filter((_, index) => labels[index] === label);
  if (named.length <= 1) return named[0];
  const lastList = labels.findLastIndex((other) => other === "1" || other === "a");
  const endsOnList = lines.length - labels.findLastIndex(Boolean) - 1 <= CLOSING_LINES;
  return endsOnList && labels.lastIndexOf(label) >= lastList ? named.at(-1) : undefined;
}

/** The items of `message` that `reply` names, or "" if it names none or one cannot be found. */
export function pickedItems(message: string, reply: string): string {
  const opening = reply.slice(0, OPENING_CHARS).split("\n", 1)[0] ?? "";
  const labels = new Set(Array.from(opening.matchAll(PICK), ([, label = ""]) => label.toLowerCase()));
  if (labels.size === 0 || labels.size > MAX_PICKS) return "";
  const lines = message.split("\n").filter((line) => line.trim());
  const items = [...labels].map((label) => itemNamed(lines, label) ?? "");
  const shown = (item: string): string =>
    shorten(oneLine(item.replace(/^[#\s-]+|\*\*/g, "")), Math.floor(PICKS_CHARS / items.length));
  return items.every(Boolean) ? items.map(shown).join(" … ") : "";
}
