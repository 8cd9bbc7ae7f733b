// Commands, calls and languages are too many to list. What they share is an opaque value soon after a telling word.
import { HINTS, isInnocent, KEYWORDS } from "./names.ts";
import { JUDGED_LENGTH, type Rule, readMatch, type Span } from "./rule.ts";
import { isOpaque } from "./values.ts";

const { raw } = String;

const WORDS: readonly string[] = [...KEYWORDS, ...HINTS];
/** The rest of a line, or of a line that leads up to the next. */
const GAP = raw`(?:[^\n]{0,48}?|[^\n]{0,24}[:：]\s{1,12}(?:\x60{3}\w{0,8}\s{1,2})?|\s{1,12})`;
/** The value is a word of its own: no part of a path or an address, and not labelled as a checksum. */
const START = raw`(?<=[\s"'\x60=:(|,>\u00a0-\uffff])(?<!(?:SHA256|sha256|h1):)`;
const VALUE = raw`([\w+/~-]{20}(?:[\w+/.~-]*[\w+/~-])?={0,2})`;

export const NEARBY: Rule = {
  cues: WORDS,
  pattern: new RegExp(
    raw`(?:${WORDS.join("|")})(?![a-z])${GAP}${START}(?=[\w+/~-]{20})(?=[a-z_+/~-]{0,40}\d|[a-z]{32})${VALUE}`,
    "diy",
  ),
};

/** Most hexadecimal is a checksum, so it counts only straight after the word. */
const HEX = /^[a-f\d]+$/i;
const MAX_LEAD_OF_HEX = 16;

export function readNearby(text: string, match: RegExpExecArray): Span | undefined {
  const span = readMatch(text, match);
  const [start, end] = span;
  const value = text.slice(start, Math.min(end, start + JUDGED_LENGTH));
  if (!isOpaque(value) || (HEX.test(value) && start - match.index > MAX_LEAD_OF_HEX)) return undefined;
  // "The public key is" and `"token_id":` both say that the value is no secret.
  const lead = text.slice(Math.max(match.index - 16, 0), start);
  const names = lead.match(/[a-z]+[ _-]?(?:key|token)|[\w-]+(?=\W*$)/gi) ?? [];
  return names.some((name: string): boolean => isInnocent(`_${name}`)) ? undefined : span;
}
