import { isVariable } from "./names.ts";
import { JUDGED_LENGTH, MARK } from "./rule.ts";
import { ORDINARY, PHRASE } from "./values.ts";

/** Where an unquoted value ends. Chinese and Japanese go on without a space; `\n` is a line break inside JSON. */
const PROSE_END = /[^!-~]|["'`]|\\[nrtu"\\]/;
const SETTING_END = /[\s"`\u2000-\uffff]|'(?!\w)|\\{1,7}[nrt"]|[,;&](?=[\w-]{2,32}=)|&&/;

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

export interface Candidate extends Context {
  readonly value: string;
  readonly after: string;
}

export function readCandidate(text: string, match: RegExpExecArray): Candidate | undefined {
  const { word = "", field, sign, prose, apart } = match.groups ?? {};
  const end = match.index + match[0].length;
  const window = text.slice(end, end + JUDGED_LENGTH);
  // Most keywords in prose are followed by a plain word, which only a flag can make a secret.
  if (!field && !sign && /^[a-z]*(?:[\s,.]|$)/.test(window) && text[match.index - 1] !== "-") return undefined;
  const quote = /^(?:"""|'''|\\{0,7}["']|`)?/.exec(window)?.[0] ?? "";
  const lead = text.slice(Math.max(0, match.index - 64), match.index);
  // The start of the name, read backwards. The letter of an escape such as `\n` is no part of it.
  const prefix = /$(?<=((?:(?<!\\)[nrt]|[^\Wnrt]|-)*))/.exec(lead)?.[1] ?? "";
  const context: Context = {
    name: prefix + word,
    link: field ? "field" : sign ? "sign" : prose || apart ? "prose" : "space",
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

export function readValue(rest: string, context: Context): string {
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
