import type { Message } from "../ledger/ledger.ts";
import { labelOf } from "../ledger/picks.ts";
import { LOOKING, NARRATION, NARRATION_MIDTURN, POINTS_BACK, POINTS_ON, QUESTION, REASON } from "../text/cues.ts";
import { type Passage, passages } from "../text/passages.ts";
import { inert } from "../text/quote.ts";
import { heft, terms } from "../text/segment.ts";
import type { Item } from "./page.ts";

export const CONCLUSIONS = "The agent's earlier conclusions (not the user's words)";

const PASSAGE_CHARS = 60;
/** A passage that needs more than this around it does not stand alone. */
const MAX_CHAIN_CHARS = 520;
/** With fewer words of substance, a remark on a tool call or a question means nothing once its moment has passed. */
const SELF_CONTAINED = 7;
/** With fewer, no sentence does. */
const FRAGMENT = 3;
const MAX_CODE_CHARS = 220;

/** A bare label counts only where no noun follows it, as one does in "I recommend 2 replicas". */
const RECOMMENDS =
  /(?:\b[Oo]ption |\b[Aa]pproach |案 ?|\b(?:towards?|recommend|prefer|go with|pick|choose) [#(]?(?=.(?! (?!because|since|for|if)[a-z])))([1-9A-D])(?![\w'’%-]|\.\d)/;
const CALLED_OPTION = /^\W*(?:option|approach|案|選択肢)/i;
const TABLE_ROW = /^\| ?(.*?) ?\|?$/;
const ADDRESS = /https?:\/\/\S*\/([^\s/]+)/g;
/** A link, a ticket or a commit. */
const REFERENCE = /https?:|#\d|\b(?=[a-f]*\d)[\da-f]{7}\b/;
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

/** A passage of the agent's, as it would be shown. */
export interface Excerpt extends Omit<Passage, "heading"> {
  item: Item;
  /** Its distinct terms. */
  words: string[];
  /** Whether it makes sense with no more around it than its item needs. */
  standsAlone: boolean;
}

/** A sentence may be whole though it ends in a colon, when all that follows is the code or the call that it explains. */
function isStatement({ text, item, words }: Excerpt, next: Passage | undefined): boolean {
  const explains = (next === undefined || next.form === "code") && item.heading !== item && !TABLE_ROW.test(text);
  return explains && words.length >= SELF_CONTAINED && !POINTS_ON.test(item.text);
}

/** An item's text with all that it needs. A chain may be as long as its message, so this stops once it is too long. */
function chainOf(item: Item): string {
  let whole = item.text;
  for (let link = item.needs; link && whole.length <= MAX_CHAIN_CHARS; link = link.needs)
    whole = `${link.text} ${whole}`;
  return whole;
}

function standsAlone(excerpt: Excerpt, next: Passage | undefined, narration: RegExp): boolean {
  const { form, item, words } = excerpt;
  const { text, needs } = item;
  const whole = chainOf(item);
  if (form === "lead" && !isStatement(excerpt, next)) return false;
  if (needs && whole.length > MAX_CHAIN_CHARS) return false;
  if (form === "code" && (!needs || text.length > MAX_CODE_CHARS)) return false;
  const narrates = narration.test(text);
  if (narrates && LOOKING.test(text) && !REASON.test(text)) return false;
  if (words.length >= SELF_CONTAINED) return true;
  if (!needs && POINTS_BACK.test(text)) return false;
  const isFragment = heft(whole) < 25 || (!needs && words.length < FRAGMENT);
  if (isFragment && !(words.length > 1 && REFERENCE.test(text))) return false;
  return !(narrates || QUESTION.test(text)) || REASON.test(text);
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

export function excerptsOf(message: Message): Excerpt[] {
  const narration = message.final ? NARRATION : NARRATION_MIDTURN;
  const found = passages(message.text, PASSAGE_CHARS, narration);
  const items: Item[] = [];
  return found.map((passage, index) => {
    const text = laidOut(passage);
    const item: Item = {
      section: CONCLUSIONS,
      at: message.at,
      text: inert(text),
      passage: { index, of: found.length, label: "", quoted: false },
      needs: items[passage.needs ?? -1] ?? optionNamed(text, items),
    };
    items.push(item);
    item.heading = items[passage.heading ?? -1];
    // The parts of an address are not so many things said.
    const words = [...new Set(terms(text.replace(ADDRESS, "$1")))];
    const excerpt = { text: passage.text, form: passage.form, needs: passage.needs, item, words, standsAlone: false };
    excerpt.standsAlone = standsAlone(excerpt, found[index + 1], narration);
    return excerpt;
  });
}
