import { NEGATION, POINTS_BACK, QUALIFIES } from "./cues.ts";
import { heft, sentences } from "./segment.ts";
import { oneLine, shorten } from "./shorten.ts";

/** A stretch of a message that can be quoted alone, or together with its lead. */
export interface Passage {
  text: string;
  /** A `lead` is a heading, a table's header or a line that introduces a list: nothing by itself. */
  form: "prose" | "code" | "lead";
  /** The index of the passage without which this one would be misread. */
  needs: number | undefined;
  /** The index of the heading that it stands under, or is. */
  heading: number | undefined;
}

const FENCE = /^\s*(?:```|~~~)/;
const HEADING = /^(?:#{1,6} .*|\*\*[^*]{0,69}[^*.!。]\*\*:?|【.*】)$/;
const ITEM = /^(\s*)(?:[-*+•]\s|\d{1,2}[.)]\s|・)/;
const RULER = /^[\s|:=*_-]*$|^.{0,20}─{20,}`?\s*$/;
const LEAD_IN = /[:：]\**$/;
/** A shorter line with a list under it is that list's title, colon or not. */
const TITLE_CHARS = 100;
/** A shorter lead-in says nothing without the sentence before it. */
const BARE_LEAD_CHARS = 25;
/** No passage is longer than this, whatever its sentences. */
const MAX_CHARS = 600;
/** Up to this size, a sentence stays with the "But…" that follows it. */
const QUALIFIED_CHARS = 300;
const AFTERTHOUGHT_CHARS = 30;
/** A line's first sentences say what it is about; a minified file or a blob has no more to give after them. */
const MAX_LINE_CHARS = 8000;

const leadsIn = (text: string): boolean => LEAD_IN.test(text.trimEnd());

/** Joined to the "Here is why:" after it, a statement could only be shown as the lead of something else. */
const precedesLead = (sentence: string, next: string): boolean =>
  sentence.length >= BARE_LEAD_CHARS && leadsIn(next) && !NEGATION.test(next);

/** "But…" takes away from the sentence before it. So may one that is too short to be quoted alone, as "Just not yet." is. */
const qualifies = (next: string, apart: RegExp | undefined): boolean =>
  QUALIFIES.test(next) || (!!apart && heft(next) < AFTERTHOUGHT_CHARS && !apart.test(next) && !leadsIn(next));

/** Whole sentences of up to `size`, packed from the end, where an afterthought stands. */
function sentenceGroups(line: string, size: number, apart: RegExp | undefined): string[] {
  const groups: string[] = [];
  for (const sentence of sentences(line).reverse()) {
    const next = groups[0];
    const fits = next !== undefined && sentence.length + next.length <= size;
    const qualified = next !== undefined && qualifies(next, apart) && sentence.length + next.length <= QUALIFIED_CHARS;
    const isApart = fits && apart && (apart.test(next) || apart.test(sentence) || precedesLead(sentence, next));
    if (qualified || (fits && !isApart)) groups[0] = sentence + next;
    else groups.unshift(sentence);
  }
  return groups;
}

/** Splits Markdown or plain text. A line of up to `size` stays whole. With `apart`, sentences that match it stand alone, and so do lead-ins. */
export function passages(text: string, size: number, apart?: RegExp): Passage[] {
  const found: Passage[] = [];
  const add = (body: string, form: Passage["form"], needs: number | undefined): number =>
    found.push({ text: shorten(oneLine(body), MAX_CHARS), form, needs, heading }) - 1;
  let heading: number | undefined;
  let lead: number | undefined;
  let parent: number | undefined;
  let header: number | undefined;
  let fenced: string[] | undefined;

  for (const line of text.split("\n")) {
    if (FENCE.test(line)) {
      if (fenced?.length) add(fenced.join("\n"), "code", lead);
      fenced = fenced ? undefined : [];
    } else if (fenced) fenced.push(line);
    else if (RULER.test(line)) header = line.includes("|") ? header : undefined;
    else if (line.startsWith("|")) {
      const index = add(line, header === undefined ? "lead" : "prose", header);
      header ??= index;
    } else if (HEADING.test(line.trim())) {
      heading = found.length;
      lead = add(line, "lead", undefined);
      parent = undefined;
    } else {
      const item = ITEM.exec(line);
      const nested = /^\s\s/.test(line) && parent !== undefined;
      const follows = lead === found.length - 1 && found.at(-1)?.form === "lead";
      const owner = nested ? parent : item || follows ? lead : undefined;
      const first = found.length;
      for (const group of sentenceGroups(line.slice(0, MAX_LINE_CHARS), size, apart)) {
        const previous = found.length - 1;
        const isBare = apart && previous >= first && group.length < BARE_LEAD_CHARS && leadsIn(group);
        // A sentence may go on after a block of code.
        const pointsBack =
          found[previous]?.form === "code"
            ? /^[a-z]/.test(group)
            : found[previous]?.form === "prose" && (isBare || POINTS_BACK.test(group));
        const opensItem = item && previous >= first ? first : owner;
        add(group, leadsIn(group) ? "lead" : "prose", pointsBack ? previous : opensItem);
      }
      if (item && !nested) parent = first;
      if (!item && !nested)
        [lead, parent] = [
          found.at(-1)?.form === "lead" || line.length < TITLE_CHARS ? found.length - 1 : undefined,
          undefined,
        ];
    }
  }
  if (fenced?.length) add(fenced.join("\n"), "code", lead);
  return found;
}
