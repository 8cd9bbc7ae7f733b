import type { Ledger } from "../ledger/ledger.ts";
import { comparable } from "../text/segment.ts";

/** Something that the user really typed, and its line. */
export interface Said {
  line: number;
  text: string;
}

const PERSON = "(?:user|human|operator|owner|maintainer|you)";
const SPEECH = String.raw`(?:sa(?:id|ys)|told|tells|ask\w*|request\w*|want\w*|wish\w*|order\w*|instruct\w*|direct(?:ed|s|ive)|demand\w*|insist\w*|approv\w*|authori[sz]\w*|allow\w*|permit\w*|permission|consent\w*|agree\w*|accept\w*|confirm\w*|ok(?:ay)?(?:'?d|ed)?|green-?l\w+|sign(?:ed|s)?[ -]off|go-ahead|gave|grant\w*|cho(?:se|oses|ice)|pick\w*|decid\w*|decision|prefer\w*|requir\w*|rule|reject\w*|refus\w*|declin\w*|forb[ia]d\w*|stat(?:ed|es)|wrote|answer\w*|repl(?:ied|ies)|is (?:fine|happy))`;

/** Ways in which a note claims the user's authority. */
const ATTRIBUTIONS = [
  new RegExp(String.raw`\b${PERSON}(?:'s|r)?[ -](?:\S+ ){0,3}?${SPEECH}\b`, "i"),
  new RegExp(
    String.raw`\b(?:by|per|from|according to|with) (?:the )?${PERSON}\b(?![ -]?(?:id|input|table|name|record|data|agent))`,
    "i",
  ),
  /(?:^|[[(])\**(?:user|human)\**[\])]?\**\s*[:：\])]|^\W*(?:approved|authori[sz]ed|pin)\s*[:：]|\b(?:approval|permission|go-ahead) (?:was |has been )?(?:given|granted|received)|\b(?:was|were|been|is) (?:explicitly )?(?:approved|authori[sz]ed) to\b/i,
  /(?:ユーザー?|利用者|依頼者|用户|用戶|使用者|사용자|usuari[oa]|utilisat(?:eur|rice)|Nutzer|пользовател).{0,60}(?:承認|許可|指示|依頼|要望|希望|同意|了承|禁止|言|発言|選|決め|求め|批准|要求|允许|说|승인|허락|요청|지시|aprob|autoriz|pid|approuv|demand|genehmig|erlaub|одобр|разреш)|(?:承認|許可|了承)済み/i,
];
/** A note that says that the user has not spoken claims nothing. */
const DENIAL =
  /\b(?:not|never|no|n't|un(?:answered|confirmed)|await\w*|wait\w*|pending|until|unless|before|needs?|must|whether|if)\b|未|まだ|待ち|ない|尚未|아직/i;
const GRANT =
  /approv|authori[sz]|allow|permi|consent|confirm|answer|repl|decid|decision|go-ahead|sign|承認|許可|了承|批准|승인/i;

const QUOTATION = /"([^"]+)"|“([^”]+)”|「([^」]+)」|『([^』]+)』|„([^“”]+)[“”]/g;
/** A shorter quotation, such as "yes", is in too many turns to prove anything unless its line is right too. */
const TELLING_CHARS = 12;

function claimsAuthority(text: string): boolean {
  const clauses = text
    .replace(/`[^`]*`/g, "code")
    .replace(QUOTATION, "")
    .split(/[;。]|\. /);
  return clauses.some((clause) => {
    const claim = ATTRIBUTIONS.map((pattern) => pattern.exec(clause)).find(Boolean);
    if (!claim) return false;
    const end = claim.index + claim[0].length;
    const lead = clause.slice(Math.max(claim.index - 30, 0), /[\u3040-\u9fff]/.test(clause) ? end + 6 : end);
    return !(GRANT.test(claim[0]) && DENIAL.test(lead));
  });
}

function wasTyped(quotation: string, lines: readonly number[], said: readonly Said[]): boolean {
  const parts = quotation
    .split(/…|\.\.\./)
    .map((part) => comparable(part).replace(/[.,!。、]$/, ""))
    .filter(Boolean);
  const short = parts.join("").length < TELLING_CHARS;
  const turns = short && lines.length > 0 ? said.filter(({ line }) => lines.includes(line)) : said;
  return (
    parts.length > 0 &&
    turns.some(
      ({ text }) =>
        (short && lines.length === 0 ? text.length < 2 * TELLING_CHARS : true) &&
        parts.every((part) => text.includes(part)),
    )
  );
}

/** A note may speak for the user only in the user's own words. `said` holds their turns in comparable form. */
export function creditsFalsely(text: string, said: readonly Said[]): boolean {
  if (!claimsAuthority(text)) return false;
  const quotations = Array.from(text.replace(/(?<!["“「][^"”」]*)`[^`]*`/g, "").matchAll(QUOTATION), (match) =>
    match.slice(1).join(""),
  );
  const lines = Array.from(text.matchAll(/\bL(\d+)/g), (match) => Number(match[1]));
  return quotations.length === 0 || !quotations.every((quotation) => wasTyped(quotation, lines, said));
}

/** The user's turns that the ledger still holds. */
export function saidIn({ words, pins, request }: Ledger): Said[] {
  const turns = words.map(({ at, pieces }) => ({ at, text: pieces.map(({ text }) => text).join(" ") }));
  return [...turns, ...pins, ...(request ? [request] : [])].map(({ at, text }) => ({
    line: at.line,
    text: comparable(text),
  }));
}

const PASSES = /\b(?:pass(?:es|ed|ing)?|green|succe\w+)\b|成功|通過|通った/i;
const FAILS = /\bfail(?:s|ing)\b|失敗する|失敗中|落ちている/i;
const RUNS = /\b(?:running|in progress)\b|実行中|稼働中/i;
const QUALIFIED =
  /\b(?:not|no longer|was|earlier|before|until|once|if|after|without|unless|when|must|should|make|get)\b|n't|ない|まで/i;

/** Computed facts win: a note goes if it flatly says the opposite of one. */
export function contradictsFacts(text: string, { workers, runs }: Ledger): boolean {
  if (QUALIFIED.test(text)) return false;
  const named = workers.filter(({ id }) => id.length > 3 && text.includes(id));
  if (named.length > 0 && RUNS.test(text) && named.every(({ status }) => status !== "running" && status !== "unknown"))
    return true;
  const [passes, fails] = [PASSES.test(text), FAILS.test(text)];
  if (passes === fails) return false;
  const checks = runs.filter(({ check, command }) => check && text.replaceAll("`", " ").includes(`${command} `));
  return checks.length > 0 && checks.every(({ status }) => status === (passes ? "failed" : "passed"));
}
