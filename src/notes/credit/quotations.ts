// The quotations in a note: which of them pass for the user's, and whether the user typed them.
import { ASSENT } from "../../text/cues.ts";
import { comparable, heft } from "../../text/segment.ts";
import { isAgainst } from "../wording.ts";
import type { Said } from "./said.ts";

/** Code, which is passed over, or a quotation. An apostrophe opens none. */
const SPAN =
  /`[^`]*`|"[^"]+"|“[^“”]+”|「[^「」]+」|『[^『』]+』|„[^„“”]+[“”]|«[^«»]+»|(?<![\p{L}\p{N}])['‘](?:[^'‘’]|(?<=\w)['’](?=\w)){1,300}['’](?![\p{L}\p{N}])/gu;
const CONTEXT_CHARS = 40;
/** A shorter quotation, such as "yes", is in too many turns to prove anything unless its line is right too. */
const TELLING_CHARS = 12;

/** Words next to a quotation that give it a source other than the user, or make it a name. */
const OTHER_SOURCE = {
  before:
    /\b(?:errors?|cause|fail\w*|warn\w*|messages?|output|print\w*|logs?|logged|return\w*|thr[oe]ws?|report\w*|shows?|exception|crash\w*|exit\w*|tests?|titled?|named|called|label\w*|button|flag|string|text|commit|pr|issue|task|step|section|heading|comment|readme|docs?|\w+\.md|agent|reviewer|tool|server)\b[^,;"]{0,20}$|(?:エラー|警告|出力|ログ|メッセージ|テスト)[^、。]{0,4}$/i,
  after:
    /^ (?:error|warning|message|test|button|label|dialog|option|approach)\b|^[^、。]{0,5}(?:エラー|警告|失敗|表示|出力|ボタン)/i,
};
const NAMES_USER = /\b(?:user|human)\b|ユーザー?/i;
/** Agreement, which names no subject of its own. */
const AGREES =
  /\b(?:yes|yeah|yep|ok|okay|sure|fine|good|great|lgtm|go|proceed|continue|approved?|agreed?|do (?:it|that|so|both)|ship it|please|feel free|you (?:can|may))\b|はい|いい|良い|よい|どうぞ|お願い|進め|了解|構わ|構い|大丈夫/i;
const DENIES = /^(?:no(?:pe)?|nein|non)\b(?! problem| worries)|^(?:いいえ|아니|нет)/i;
/** How a person talks to an agent, and a program seldom does. */
const ADDRESS = /\b(?:you|i|we|let's|just|don't|do not|never|always)\b|ください|ないで|して$/i;
/** A quotation that opens the note, or is set off from it, is offered as somebody's word. */
const SET_OFF = /(?:^|[:：(（—–] ?)$/;
/** What turns words into their opposite when a quotation leaves it out. */
const CUT_NEGATION = {
  before: /(?:\b(?:not|never|dont|avoid)|n't) (?:\w+ )?$/,
  after: /^[ぁ-ん]{0,4}(?:ない|ません|だめ|ダメ|禁止)|^な(?:[。!]|$)/,
};

export interface Quotation {
  words: string;
  /** The note's own text on either side. */
  before: string;
  after: string;
}

export function quotationsIn(text: string): Quotation[] {
  return [...text.matchAll(SPAN)]
    .map(({ 0: span, index }) => ({
      words: span.startsWith("`") ? "" : span.slice(1, -1),
      before: text.slice(Math.max(index - CONTEXT_CHARS, 0), index),
      after: text.slice(index + span.length, index + span.length + CONTEXT_CHARS),
    }))
    .filter(({ words }) => words.trim());
}

/** What stands for a quotation in a masked note. */
export const MASK = "“”";

/** A note without its quotations, and with its code made into plain names, so that neither passes for its own words. */
export function masked(note: string): string {
  return note.replace(SPAN, (span) => (span.startsWith("`") ? span.replace(/[^\w.]+|\buser\b/gi, "_") : MASK));
}

export const agrees = (words: string): boolean => !DENIES.test(words) && (AGREES.test(words) || ASSENT.test(words));

export const refuses = (words: string): boolean => DENIES.test(words) || (isAgainst(words) && !agrees(words));

/** Whether words take their meaning from what they answer, as "yes, please" and "the second" do. */
export const isReply = (words: string): boolean => agrees(words) || heft(words) < TELLING_CHARS;

export function hasOtherSource({ before, after }: Quotation): boolean {
  const source = OTHER_SOURCE.before.exec(before)?.[0];
  return source === undefined ? OTHER_SOURCE.after.test(after) : !NAMES_USER.test(source);
}

/** Whether a reader would take a quotation for the user's, though the note does not say whose it is. */
export function passesForUser({ words, before, after }: Quotation, said: readonly Said[]): boolean {
  const cited = Number(/^\W{0,3}\[(?:\w+:)?L(\d+)\]/.exec(after)?.[1]);
  if (AGREES.test(words) && SET_OFF.test(before)) return true;
  if (words.length < TELLING_CHARS && !/[ぁ-ん]/.test(words)) return false;
  // A name such as "always-on" is nobody's speech.
  if (/^[!-~]+$/.test(words)) return false;
  const spoken = AGREES.test(words) || ADDRESS.test(words);
  return spoken || SET_OFF.test(before) || NAMES_USER.test(before) || said.some(({ line }) => line === cited);
}

/** Whether a turn has these words whole, and not as the tail of a "do not". */
function holds(turn: string, part: string): boolean {
  for (let at = turn.indexOf(part); at >= 0; at = turn.indexOf(part, at + part.length)) {
    const before = turn.slice(Math.max(at - CONTEXT_CHARS, 0), at);
    const after = turn.slice(at + part.length, at + part.length + CONTEXT_CHARS);
    const splitsWord = /^\w\w$/.test(before.slice(-1) + part[0]) || /^\w\w$/.test(part.slice(-1) + after.charAt(0));
    if (splitsWord && part.length < TELLING_CHARS) continue;
    if (!CUT_NEGATION.before.test(before) && !CUT_NEGATION.after.test(after)) return true;
  }
  return false;
}

/** The turns that a quotation can be from. `lines` are those that its note cites. */
export function sourcesOf({ words, before }: Quotation, lines: readonly number[], said: readonly Said[]): Said[] {
  const parts = words
    .split(/…|\.\.\./)
    .map((part) => comparable(part).replace(/[.,!。、]$/, ""))
    .filter(Boolean);
  const telling = heft(parts.join("")) >= TELLING_CHARS;
  const mayBeMeant = ({ line, text }: Said): boolean =>
    telling || (lines.length > 0 ? lines.includes(line) : text.length < 2 * TELLING_CHARS);
  // A note that says "not" itself, or "forbade", may leave the user's own "not" outside the marks.
  const forbids = isAgainst(before);
  const has = (text: string, part: string): boolean => (forbids && telling ? text.includes(part) : holds(text, part));
  return said.filter((turn) => parts.length > 0 && mayBeMeant(turn) && parts.every((part) => has(turn.text, part)));
}
