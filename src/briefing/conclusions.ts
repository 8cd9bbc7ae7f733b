import type { Message } from "../ledger/ledger.ts";
import { labelOf } from "../ledger/picks.ts";
import { lastAsked } from "../ledger/request.ts";
import {
  CHOICE,
  LOOKING,
  NARRATION,
  NARRATION_MIDTURN,
  OPEN,
  POINTS_BACK,
  QUESTION,
  REASON,
  SETBACK,
} from "../text/cues.ts";
import { type Passage, passages } from "../text/passages.ts";
import { inert } from "../text/quote.ts";
import { heft, terms } from "../text/segment.ts";
import { focusOn } from "./focus.ts";
import type { BriefingInput } from "./input.ts";
import { byNovelty, type Candidate } from "./novelty.ts";
import { overruledIn } from "./overruled.ts";
import { type Item, withNeeds } from "./page.ts";
import { type Setting, worthOf } from "./signs.ts";

export const CONCLUSIONS = "The agent's earlier conclusions (not the user's words)";

const PASSAGE_CHARS = 90;
/** A passage that needs more than this around it does not stand alone. */
const MAX_CHAIN_CHARS = 520;
/** With fewer words of substance, a remark on a tool call or a question means nothing once its moment has passed. */
const SELF_CONTAINED = 7;
/** With fewer, no sentence does. */
const FRAGMENT = 4;
const MAX_CODE_CHARS = 220;
/** The last two messages say where the work stands. */
const CLOSING = 1.3;
/** What a passage on the subject of the `/compact` text gains, as a multiple of its worth. */
const IN_FOCUS = 9;

export type Conclusion = Candidate;

/** A bare label counts only where no noun follows it, as one does in "I recommend 2 replicas". */
const RECOMMENDS =
  /(?:\b[Oo]ption |\b[Aa]pproach |案 ?|\b(?:towards?|recommend|prefer|go with|pick|choose) [#(]?(?=.(?! (?!because|since|for|if)[a-z])))([1-9A-D])(?![\w'’%-]|\.\d)/;
const CALLED_OPTION = /^\W*(?:option|approach|案|選択肢)/i;
const TABLE_ROW = /^\| ?(.*?) ?\|?$/;
const ADDRESS = /https?:\/\/\S*\/([^\s/]+)/g;
const INTERJECTION =
  /^(?:(?:ah|hmm|ha|ok(?:ay)?|right|yeah|good|great|perfect|excellent|wait|interesting)(?:[,.!]| —) )+(?=\S)/i;

/** Markup that costs room and says nothing. Links to files keep their label, and links to the web their address. */
function plain(text: string): string {
  return text
    .replace(/\[([^\]\n]{1,200})\]\(([^)\s]{1,400})\)/g, (_link, label: string, target: string) =>
      target.startsWith("http") ? target : label,
    )
    .replace(/^#{1,6} (.*?):?$|^\*\*([^*]*?[^*.!。:]):?\*\*:?$/, "$1$2:")
    .replace(/^[-*+•] /, "• ")
    .replace(INTERJECTION, "")
    .replace(/`([^`]*)`/g, (span, code: string) => (/^[\w./#@:()=-]{2,}$/.test(code) ? code : span))
    .replaceAll("**", "");
}

/** On one line, a table's rows would run together. They read as a list under its header instead. */
export function laidOut({ form, text }: Passage): string {
  if (form === "code") return `\`${text}\``;
  const cells = TABLE_ROW.exec(text)?.[1];
  return plain(cells ? (form === "lead" ? `${cells}:` : `• ${cells}`) : text);
}

export function subjectOf({ text }: Item): "failure" | "open" | "decision" {
  return SETBACK.test(text) ? "failure" : OPEN.test(text) && !CHOICE.test(text) ? "open" : "decision";
}

/** Whether a passage makes sense with no more around it than it needs. */
function standsAlone({ form }: Passage, item: Item, words: readonly string[], narration: RegExp): boolean {
  const { text, needs } = item;
  const whole = needs
    ? withNeeds(item)
        .map((link) => link.text)
        .join(" ")
    : text;
  if (form === "lead" || heft(whole) < 25 || (needs && whole.length > MAX_CHAIN_CHARS)) return false;
  if (form === "code" && (!needs || text.length > MAX_CODE_CHARS)) return false;
  if (narration.test(text) && LOOKING.test(text) && !REASON.test(text)) return false;
  if (words.length >= SELF_CONTAINED) return true;
  if (!needs && (words.length < FRAGMENT || POINTS_BACK.test(text))) return false;
  return !(narration.test(text) || QUESTION.test(text)) || REASON.test(text);
}

/** "I'd go with B" says nothing without B. */
function optionNamed(text: string, earlier: readonly Item[]): Item | undefined {
  const label = RECOMMENDS.exec(text)?.[1]?.toLowerCase();
  const items =
    label && !labelOf(text) ? earlier.filter((item) => labelOf(item.text.replace(/^• /, "")) === label) : [];
  // Where several lists have the label, only one that calls its items options is surely meant.
  const meant = items.length > 1 ? items.filter((item) => CALLED_OPTION.test(item.text)) : items;
  return meant.length === 1 ? meant[0] : undefined;
}

type Quotable = Pick<Setting, "text" | "index" | "of"> & Pick<Candidate, "item" | "words">;

function quotable(message: Message): Quotable[] {
  const narration = message.final ? NARRATION : NARRATION_MIDTURN;
  const found = passages(message.text, PASSAGE_CHARS, narration);
  const items: Item[] = [];
  const of = found.length;
  return found.flatMap((passage, index) => {
    const text = laidOut(passage);
    const item: Item = {
      section: CONCLUSIONS,
      at: message.at,
      text: inert(text),
      passage: { index, of, label: "", quoted: false },
      needs: items[passage.needs ?? -1] ?? optionNamed(text, items),
    };
    items.push(item);
    item.heading = items[passage.heading ?? -1];
    // The parts of an address are not so many things said.
    const words = [...new Set(terms(text.replace(ADDRESS, "$1")))];
    return standsAlone(passage, item, words, narration) ? { text: passage.text, item, words, index, of } : [];
  });
}

/** The agent's passages, best first, up to about `room` characters. */
export function rankConclusions({ ledger, focus }: BriefingInput, room: number): Conclusion[] {
  const { messages } = ledger;
  const focused = focusOn(focus);
  const lastPrompt = lastAsked(ledger);
  const saidLater = new Set<string>();
  const candidates = messages.toReversed().flatMap((message, age) => {
    const found = quotable(message);
    const [lateness, inLastTurn] = [1 - age / messages.length, message.at.seq > lastPrompt];
    const isOverruled = overruledIn(message, messages[messages.length - age]);
    const weighed = found.map(({ text, item, words, index, of }) => {
      const saidAgain = words.filter((word) => saidLater.has(word)).length / (words.length || 1);
      const lead = item.needs?.text ?? "";
      const overruled = isOverruled(text, words);
      const worth = worthOf({ text, words, lead, index, of, message, lateness, inLastTurn, saidAgain, overruled });
      return { item, words, worth: worth * (age < 2 ? CLOSING : 1) * (1 + IN_FOCUS * focused(words)) };
    });
    for (const { words } of found) for (const word of words) saidLater.add(word);
    return weighed;
  });
  return byNovelty(candidates, room);
}
