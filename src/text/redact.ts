import {
  ANNOUNCEMENT,
  type Certainty,
  ECHO,
  EXPRESSION,
  FORMS,
  IDENTIFIER,
  LOCATION,
  NAMES,
  ORDINARY,
  PHRASE,
  PLACES,
  type Rule,
  STAND_IN,
} from "./secrets.ts";

const MARK = "[redacted]";
/** A mark can uncover a secret that was glued to the one it replaced. The limit keeps a chain of those linear. */
const MAX_PASSES = 8;
/** A value is judged by its start, so that a long one that is turned down costs little. */
const JUDGED_LENGTH = 120;

/** Where an unquoted value ends. Chinese and Japanese go on without a space; `\n` is a line break inside JSON. */
const PROSE_END = /[^!-~]|["'`]|\\[nrtu"\\]/;
const SETTING_END = /[\s"`\u2000-\uffff]|'(?!\w)|\\{1,7}[nrt"]|[,;&](?=[\w-]{2,32}=)|&&/;

type Span = readonly [start: number, end: number];

type Reader = (text: string, match: RegExpExecArray) => Span | undefined;

interface Cue {
  readonly cue: string;
  readonly pattern: RegExp;
  readonly read: Reader;
}

/** What leads up to a value that a name or a sentence announces. It tells a literal from code. */
interface Context {
  readonly name: string;
  readonly link: "field" | "sign" | "prose" | "space";
  /** `NAME=value`, with no spaces. */
  readonly tight: boolean;
  readonly colon: boolean;
  readonly quote: string;
  /** The text just before the name. */
  readonly before: string;
}

interface Candidate extends Context {
  readonly value: string;
  readonly after: string;
}

/**
 * Cues by the low five bits of their first three characters, which also folds case. One pass over this table is
 * several times faster than a search for each pattern, and a pattern is not even compiled until its cue turns up.
 */
const CUES = new Map<number, Cue[]>();
const HAS_CUE = new Uint8Array(1 << 15);
addCues(FORMS, readForm);
addCues(PLACES, readPlace);
addCues([ANNOUNCEMENT], readAnnounced);

/** Replaces each secret, and each match of the user's global `extra`, with `[redacted]`. Idempotent. */
export function redact(text: string, extra?: RegExp): string {
  let current = text;
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const next = mask(current, findSecrets(current, extra));
    if (next === current) break;
    current = next;
  }
  return current;
}

function addCues(rules: readonly Rule[], read: Reader): void {
  for (const { cues, pattern } of rules) {
    for (const cue of cues) {
      const first = hashAt(cue, 0);
      // Any character may follow a cue of two.
      const last = cue.length < 3 ? first + 31 : first;
      for (let hash = first; hash <= last; hash++) {
        HAS_CUE[hash] = 1;
        CUES.set(hash, (CUES.get(hash) ?? []).concat({ cue, pattern, read }));
      }
    }
  }
}

function roll(hash: number, code: number): number {
  return ((hash << 5) | (code & 31)) & 0x7fff;
}

function hashAt(text: string, at: number): number {
  return roll(roll(roll(0, text.charCodeAt(at)), text.charCodeAt(at + 1)), text.charCodeAt(at + 2));
}

/** The next offset at which a cue may start, or -1. */
function findCue(text: string, from: number): number {
  let hash = 0;
  for (let at = from; at < text.length; at++) {
    hash = roll(hash, text.charCodeAt(at));
    if (HAS_CUE[hash] === 1 && at >= from + 2) return at - 2;
  }
  return -1;
}

/** Ignores the two bits in which Latin and Cyrillic cases differ; the pattern has the last word. */
function fitsCue(text: string, at: number, cue: string): boolean {
  for (let index = 0; index < cue.length; index++) {
    if ((text.charCodeAt(at + index) ^ cue.charCodeAt(index)) & ~0x60) return false;
  }
  return true;
}

/** Every rule reads the same text, so that one rule's mark cannot hide half of a secret from another. */
function findSecrets(text: string, extra: RegExp | undefined): Span[] {
  const spans: Span[] = [];
  // A rule never starts again inside a secret it found, which would take quadratic time.
  let reached: Map<RegExp, number> | undefined;
  for (let at = findCue(text, 0); at >= 0; at = findCue(text, at + 1)) {
    for (const { cue, pattern, read } of CUES.get(hashAt(text, at)) ?? []) {
      if (!fitsCue(text, at, cue) || at < (reached?.get(pattern) ?? 0)) continue;
      pattern.lastIndex = at;
      const match = pattern.exec(text);
      const span = match && read(text, match);
      if (!span) continue;
      spans.push(span);
      reached = (reached ?? new Map<RegExp, number>()).set(pattern, span[1]);
    }
  }
  if (extra) findAll(text, extra, spans);
  return spans;
}

function mask(text: string, spans: Span[]): string {
  if (spans.length === 0) return text;
  // Earlier marks merge with whatever overlaps them, or a pattern such as /red/ would nest them.
  findAll(text, /\[redacted\]/g, spans);
  let masked = "";
  let done = 0;
  for (const [start, end] of spans.sort((a: Span, b: Span): number => a[0] - b[0])) {
    if (start > done || done === 0) masked += text.slice(done, start) + MARK;
    done = Math.max(done, end);
  }
  return masked + text.slice(done);
}

function findAll(text: string, pattern: RegExp, spans: Span[]): void {
  // The copy starts at 0 whatever the caller left in `lastIndex`.
  for (const match of text.matchAll(new RegExp(pattern))) {
    if (match[0]) spans.push([match.index, match.index + match[0].length]);
  }
}

function readForm(_text: string, match: RegExpExecArray): Span {
  return match.indices?.slice(1).find(Boolean) ?? [match.index, match.index + match[0].length];
}

function readPlace(text: string, match: RegExpExecArray): Span | undefined {
  const span = readForm(text, match);
  const value = text.slice(...span).slice(0, JUDGED_LENGTH);
  return STAND_IN.test(value) ? undefined : span;
}

function readAnnounced(text: string, match: RegExpExecArray): Span | undefined {
  const candidate = readCandidate(text, match);
  if (!candidate || !isSecret(candidate)) return undefined;
  const start = match.index + match[0].length + candidate.quote.length;
  // A value that may have run into the end of the judged part is read again in full.
  const value = candidate.value.length < JUDGED_LENGTH / 2 ? candidate.value : readValue(text.slice(start), candidate);
  return [start, start + value.length];
}

function readCandidate(text: string, match: RegExpExecArray): Candidate | undefined {
  const { word = "", field, sign, prose } = match.groups ?? {};
  const end = match.index + match[0].length;
  const window = text.slice(end, end + JUDGED_LENGTH);
  const quote = /^(?:"""|'''|\\{0,7}["']|`)?/.exec(window)?.[0] ?? "";
  // Most keywords in prose are followed by a plain word, which only a flag can make a secret.
  if (!field && !sign && /^[a-z]*(?:[\s,.]|$)/.test(window) && text[match.index - 1] !== "-") return undefined;
  const lead = text.slice(Math.max(0, match.index - 64), match.index);
  // The start of the name, read backwards. The letter of an escape such as `\n` is no part of it.
  const prefix = /$(?<=((?:(?<!\\)[nrt]|[^\Wnrt]|-)*))/.exec(lead)?.[1] ?? "";
  const context: Context = {
    name: prefix + word,
    link: field ? "field" : sign ? "sign" : prose ? "prose" : "space",
    tight: sign === "=",
    colon: sign === ": ",
    quote,
    before: lead.slice(0, lead.length - prefix.length),
  };
  // In `PASSWORD= command` and `"password=" + value`, the space or the quote ends the assignment.
  if (sign === "= " && isVariable(context.name)) return undefined;
  if (quote && /^[+,.;)\]}]{1,3}(?:\s|$)|^\s/.test(window.slice(quote.length))) return undefined;
  const value = readValue(window.slice(quote.length), context);
  return value ? { ...context, value, after: window.slice(quote.length + value.length) } : undefined;
}

function readValue(rest: string, context: Context): string {
  const { name, link, tight, quote } = context;
  if (quote) return readQuoted(rest, quote);
  const phrase = link === "sign" && !tight ? PHRASE.exec(rest)?.[0] : undefined;
  if (phrase && !phrase.split(" ").some((part: string): boolean => ORDINARY.test(part))) return phrase;
  const word = cutAt(rest, link === "prose" || link === "space" ? PROSE_END : SETTING_END);
  const value = cutAt(word, fieldEnd(context));
  // Punctuation at the end belongs to the code or the sentence around the value.
  const closers = tight && isVariable(name) ? ";," : ";,.:)]}";
  let length = value.length;
  while (length > 0 && closers.includes(value.charAt(length - 1)) && !value.endsWith(MARK, length)) length--;
  return value.endsWith("...") ? value : value.slice(0, length);
}

/** Reads up to the closing quote or, in text that was cut, to the end of the line. */
function readQuoted(rest: string, quote: string): string {
  // Each level of JSON inside JSON doubles the backslashes, so a quote closes only at the opening one's depth.
  const depth = quote.lastIndexOf("\\") + 1;
  const closer = quote.slice(depth);
  let slashes = 0;
  for (let at = 0; at < rest.length; at++) {
    if (rest[at] === "\n") return rest.slice(0, at);
    if (rest.startsWith(closer, at)) {
      if (slashes < depth) return rest.slice(0, at - slashes);
      if (slashes % (2 * depth + 2) === depth) return rest.slice(0, at - depth);
    }
    slashes = rest[at] === "\\" ? slashes + 1 : 0;
  }
  return rest;
}

/** In a query, a connection string or XML, the next field follows without a space. */
function fieldEnd({ tight, before }: Context): RegExp | undefined {
  if (/[?&#]$/.test(before)) return /[&#]/;
  if (tight && before.endsWith(";")) return /;/;
  return before.endsWith("<") ? /</ : undefined;
}

function cutAt(text: string, end: RegExp | undefined): string {
  const index = end ? text.search(end) : -1;
  return index < 0 ? text : text.slice(0, index);
}

function isSecret(candidate: Candidate): boolean {
  const { name, link, tight, quote, value, before } = candidate;
  const flag = name.startsWith("--") && link !== "prose";
  const prose = link === "prose" || (link === "space" && !flag);
  const spelledOut = link === "prose" && name.endsWith("password") && (quote === '"' || /^\d{4,16}$/.test(value));
  if (prose && !spelledOut && !looksLikeCredential(value)) return false;
  const certainty = rateName(prose && /api $/i.test(before) ? `api_${name}` : name, before);
  if (!certainty || STAND_IN.test(value) || LOCATION.test(value) || ORDINARY.test(value)) return false;
  // Shells, Compose files, queries and connection strings have no bare variables, so a word there is a literal.
  const setting = tight ? flag || isVariable(name) || /[?&;]$/.test(before) : isComposeVariable(candidate);
  if (isCode(candidate, setting)) return false;
  if (certainty === "possible") return looksRandom(value);
  if (looksLikeCredential(value)) return true;
  if (certainty === "likely") return (setting || flag) && value.length >= 6 && !ECHO.test(value) && /\D/.test(value);
  if (setting) return !(flag && isVariable(value) && ECHO.test(value));
  // Nobody names a variable `super-secret-password` or shows it as a label.
  if (ECHO.test(value) && !/^[a-z]+(?:-[a-z]+)+$/.test(value) && !(quote && /^[a-z]{9,}$/.test(value))) return false;
  return quote !== "" || spelledOut || flag || link === "field" || isPlainSetting(candidate);
}

function rateName(name: string, before: string): Certainty | undefined {
  // `/etc/passwd: ...` is a file, and `--- PASS: ...` is a test result.
  if (/\w\/$|--- $/.test(before)) return undefined;
  const snake = name
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .replaceAll("-", "_")
    .toLowerCase();
  if (snake === "key" && /(?:[?&]|api )$/i.test(before)) return "likely";
  return NAMES.find(([pattern]: (typeof NAMES)[number]): boolean => pattern.test(snake))?.[1];
}

function isCode({ quote, value }: Candidate, setting: boolean): boolean {
  // Backticks in prose mark code as often as they quote a value.
  if (quote && quote !== "`") return false;
  if (setting) return /^(?:process\.env|os\.(?:environ|getenv))|^[\w.]+\((?:\)|$)/.test(value);
  if (looksRandom(value) && !value.includes(".")) return false;
  return EXPRESSION.test(value) || IDENTIFIER.test(value);
}

/** An unquoted plain word is a value when it has its line to itself, as in YAML, or follows `name=` outside a call. */
function isPlainSetting({ tight, value, before, after }: Candidate): boolean {
  if (value.length < 3 || !/\w/.test(value)) return false;
  if (tight) return !/^[,)]/.test(after);
  const startsLine = /(?:^|\n|\\n)[\s\d→+-]*(?!self\.|this\.)(?:[a-z]+\.){0,4}$/.test(before);
  return startsLine && /^(?: *(?:$|[\r\n]|\\[rn])| +#)/.test(after);
}

function isComposeVariable(candidate: Candidate): boolean {
  const { name, colon, value } = candidate;
  return colon && isVariable(name) && !isVariable(value) && !EXPRESSION.test(value) && isPlainSetting(candidate);
}

function isVariable(name: string): boolean {
  return /^[A-Z][A-Z\d_]*$/.test(name);
}

/** One word that mixes letters with digits or inner symbols, as words, numbers and names do not. */
function looksLikeCredential(value: string): boolean {
  const mixed = /\d|\w[!@#$%^&*+]+\w/.test(value) && /[A-Za-z]/.test(value) && !/^\d[\d.,-]*-?[a-z]+$/.test(value);
  return (mixed && /^[!-~]{6,}$/.test(value)) || looksRandom(value);
}

/** Random text keeps changing between digits and letters, or between cases with no word in between. */
function looksRandom(value: string): boolean {
  return /^[\w+/=.~-]{16,}$/.test(value) && (value.match(/\d[A-Za-z]|[a-z][A-Z](?![a-z]{2})/g)?.length ?? 0) >= 3;
}
