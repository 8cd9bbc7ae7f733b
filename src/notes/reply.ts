import { clean } from "../text/clean.ts";
import { oneLine, shorten } from "../text/shorten.ts";
import { ID_LETTERS, SECTIONS, type Section } from "./sections.ts";

export interface ReplyItem {
  section: Section;
  /** The stored note that it changes or retires, if any. */
  id: string;
  text: string;
  retires: boolean;
  /** The sections without ids whose stored notes it makes obsolete. */
  replaces: Section[];
}

const MAX_ITEMS = 200;
const MAX_ITEM_CHARS = 700;

const HEADING = /^ {0,3}#{1,3} +\**(?:\d+\. )?(.+?)[*:#\s]*$/;
const FENCE = /^\s*(?:```|~~~)/;
const BULLET = /^ ?(?:[-*+•]|\d+[.)]) +/;
/** With only a space after it, it is a word, as in "F1 score" or "D3 charts". */
const ID = /^[*[(]{0,3}([DCF]\d+)(?:[*\])]{0,3}(?:[:：]|\. | [-–—] )\**|[*\])]{1,3}) */;
const IDS = String.raw`(?:\[?[DCF]\d+\]?(?:[, ]|and)*)+`;
/** In capitals it is the order. Otherwise it may begin a sentence, as in "Retire D3 charts", and counts only by itself. */
const RETIRE = new RegExp(
  String.raw`^[*\x60]*(?:RETIRED?\**:? +${IDS}|[Rr]etired?\**:? +${IDS}(?=$|[.:;*\x60(—–-]))|^[DCF]\d+: *(?:RETIRED?|[Rr]etired?)(?:$|[.:,] ?| [(—–-])`,
);
const placeholder = (words: string): RegExp =>
  new RegExp(`^[(（_*]*(?:${words})(?: (?:recorded|observed|noted|yet))?[.。)）_*]*$`, "i");
/** What a model writes under a heading when there is nothing, and when it only has nothing to add. */
const NOTHING = placeholder("none|nothing|n/a|なし|特になし|无|없음");
const NO_NEWS = placeholder(
  "(?:none|nothing) new|not verified|unknown|unchanged|no (?:new \\w+|changes?)|変更なし|未確認|[-–—…]+",
);

const titleOf = (line: string): string | undefined => HEADING.exec(line.slice(0, 200))?.[1]?.toLowerCase();

/** In a fenced reply, whatever follows the closing fence is the model's chatter. */
function withoutChatter(lines: string[]): string[] {
  const isSection = (line: string): boolean => SECTIONS.some((name) => name.toLowerCase() === titleOf(line));
  const fences = lines.flatMap((line, index) => (FENCE.test(line) ? index : []));
  const [first, last] = [lines.findIndex(isSection), lines.findLastIndex(isSection)];
  const fenced = fences.filter((index) => index < first).length % 2 === 1;
  const after = fences.filter((index) => index > last);
  return fenced && after.length > 0 ? lines.slice(0, after.at(-1)) : lines;
}

function linesBySection(reply: string): Map<Section, string[]> {
  const found = new Map<Section, string[]>();
  let lines: string[] | undefined;
  for (const line of withoutChatter(clean(reply).split("\n"))) {
    const title = titleOf(line);
    const section = SECTIONS.find((name) => name.toLowerCase() === title);
    if (section) {
      // A heading that comes again replaces a draft of its section.
      lines = [];
      found.set(section, lines);
    } else if (title === undefined && !FENCE.test(line)) lines?.push(line);
  }
  return found;
}

/** A bullet with its indented lines, or a paragraph, is one item. */
function paragraphs(lines: readonly string[]): string[] {
  const found: string[] = [];
  let open = false;
  for (const line of lines) {
    if (BULLET.test(line) || (!open && line.trim())) found.push(line.replace(BULLET, ""));
    else if (line.trim()) found[found.length - 1] += ` ${line}`;
    open = line.trim() !== "";
  }
  return found.map(oneLine);
}

function itemsOf(section: Section, paragraph: string, replaces: Section[]): ReplyItem[] {
  const retired = RETIRE.exec(paragraph)?.[0].match(/[DCF]\d+/g);
  if (retired) return retired.map((id) => ({ section, id, text: "", retires: true, replaces: [] }));
  const text = paragraph.replace(ID, "");
  if (!text || NOTHING.test(text) || NO_NEWS.test(text)) return [];
  return [
    { section, id: ID.exec(paragraph)?.[1] ?? "", text: shorten(text, MAX_ITEM_CHARS), retires: false, replaces },
  ];
}

function itemsIn(found: ReadonlyMap<Section, string[]>): ReplyItem[] {
  const sections = [...found].map(([section, lines]) => ({ section, texts: paragraphs(lines).slice(0, MAX_ITEMS) }));
  const empty = sections.filter(({ texts }) => NOTHING.test(texts.join(" "))).map(({ section }) => section);
  return sections.flatMap(({ section, texts }) => {
    // "None" counts only beside a word on where the work stands. A reply without one is thin, and erases nothing.
    const replaces = [section, ...(section === "Current Phase" ? empty : [])].filter((name) => !ID_LETTERS[name]);
    return texts.flatMap((text) => itemsOf(section, text, replaces));
  });
}

/** A backend's reply or a manual save. It counts only if no heading is missing. */
export function parseReply(reply: string): { missing: Section[]; items: ReplyItem[] } {
  const found = linesBySection(reply);
  return { missing: SECTIONS.filter((section) => !found.has(section)), items: itemsIn(found) };
}
