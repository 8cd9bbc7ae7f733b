import { readCandidate, readValue } from "./candidate.ts";
import { isSecret } from "./judge.ts";
import { KEYWORDS } from "./names.ts";
import { anyOf, JUDGED_LENGTH, type Rule, type Span } from "./rule.ts";

const { raw } = String;

/** What can come between such a word and its value; a group names each kind of link but the plain space. */
const LINKS: readonly RegExp[] = [
  /(?<field>(?:\\{0,7}["'])?,?\s{1,40}(?:\\{0,7}["'])?value(?:\\{0,7}["'])?[:=] ?|>(?=[^<\n]{1,200}<\/)|: [|>]-?\r?\n {1,24})/, // Kubernetes, XML, YAML blocks
  /(?<apart>\*{0,2} {0,24}\| {1,4}(?=[^\s|]{6,200} {0,40}\|)|(?:\*\*)?[:：]?(?:\*\*)? ?(?:\r?\n {0,8}){1,3}(?:```\w{0,8}\r?\n)?(?=[^\s:=(]{6,200} ?(?:$|[\r\n])))/, // the next cell of a table, or a line of its own
  /(?<sign>(?:\\{0,7}["'`]\]?|\*\*)?[ \t]{0,24}(?:: ?(?:str|string|String|&str) ?=|:=|=>|=(?![=~])|:(?![:?+])-?|[：＝])(?:\*\* )?[ \t]{0,24})/,
  /(?<prose>(?: (?:for|of|to|on)(?: [\w@.-]{1,40}){1,3}?)? (?:is(?: now)?|was|to|ist|est|es|é|—):? | ?(?:[はがを是为為는은]:?) ?[「“]?|["'], ?(?=["']))/,
  /[ \t]{1,4}/, // flags, .netrc, Dockerfiles
];

/** A keyword, the rest of its name (`_PROD`, `2`), and the link. The value starts where the match ends. */
export const ANNOUNCEMENT: Rule = {
  cues: KEYWORDS,
  pattern: new RegExp(raw`(?<word>(?:${KEYWORDS.join("|")})(?:\d{1,2}|(?:_[a-z\d]{1,12}){1,2})?)${anyOf(LINKS)}`, "iy"),
};

export function readAnnounced(text: string, match: RegExpExecArray): Span | undefined {
  const candidate = readCandidate(text, match);
  if (!candidate || !isSecret(candidate)) return undefined;
  const start = match.index + match[0].length + candidate.quote.length;
  // A value that may have run into the end of the judged part is read again in full.
  const value = candidate.value.length < JUDGED_LENGTH / 2 ? candidate.value : readValue(text.slice(start), candidate);
  return [start, start + value.length];
}
