import * as v from "valibot";
import { clean } from "../text/clean.ts";
import { oneLine, shorten } from "../text/shorten.ts";
import { SECTIONS, type Section } from "./sections.ts";

export interface ReplyItem {
  section: Section;
  /** The stored note that it changes or retires, if any. */
  id: string;
  text: string;
  retires: boolean;
}

const MAX_ITEMS = 60;
const MAX_ITEM_CHARS = 700;

const HEADING = /^ {0,3}#{1,3} +\**(?:\d+\. )?(.+?)[*:#\s]*$/;
const FENCE = /^\s*(?:```|~~~)/;
const BULLET = /^ ?(?:[-*+•]|\d+[.)]) +/;
const ID = /^[*[(]*([DCF]\d+)[*\])]*(?:[:：.][*]* *| +)/;
const RETIRE = /^\**RETIRED?\**:? +((?:\[?[DCF]\d+\]?[, ]*)+)/i;
/** What a model writes under a heading that it has nothing for. */
const NOTHING =
  /^[(（_*]*(?:none|nothing|n\/a|not verified|unknown|unchanged|no (?:new \w+|changes?)|なし|特になし|変更なし|未確認|无|없음|[-–—…]+)(?: (?:new|recorded|observed|noted|yet))?[.。)）_*]*$/i;

function linesBySection(reply: string): Map<Section, string[]> {
  const found = new Map<Section, string[]>();
  let lines: string[] | undefined;
  const all = clean(reply).split("\n");
  // In a fenced reply, whatever follows the closing fence is the model's chatter.
  const fences = all.filter(
    (line, index) => FENCE.test(line) && index < all.findIndex((other) => HEADING.test(other)),
  ).length;
  const end = fences % 2 === 1 ? all.findLastIndex((line) => FENCE.test(line)) : -1;
  for (const line of end > 0 && !all.slice(end).some((other) => HEADING.test(other)) ? all.slice(0, end) : all) {
    const title = HEADING.exec(line.slice(0, 200))?.[1]?.toLowerCase();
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

function itemsOf(section: Section, paragraph: string): ReplyItem[] {
  const retired = RETIRE.exec(paragraph)?.[1]?.match(/[DCF]\d+/gi);
  if (retired) return retired.map((id) => ({ section, id: id.toUpperCase(), text: "", retires: true }));
  const text = paragraph.replace(ID, "");
  if (!text || NOTHING.test(text)) return [];
  return [{ section, id: ID.exec(paragraph)?.[1] ?? "", text: shorten(text, MAX_ITEM_CHARS), retires: false }];
}

const Reply = v.pipe(
  v.string(),
  v.transform(linesBySection),
  v.transform((found) => ({
    missing: SECTIONS.filter((section) => !found.has(section)),
    items: [...found].flatMap(([section, lines]) =>
      paragraphs(lines)
        .slice(0, MAX_ITEMS)
        .flatMap((text) => itemsOf(section, text)),
    ),
  })),
);

/** A backend's reply or a manual save. It counts only if no heading is missing. */
export function parseReply(reply: string): v.InferOutput<typeof Reply> {
  return v.parse(Reply, reply);
}
