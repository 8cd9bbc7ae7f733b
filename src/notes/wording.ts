import { amongTerms, terms } from "../text/segment.ts";

const MARKS = /\[(?:\w{1,12}:)?L\d[\w:, –-]{0,80}\]/g;
const NEGATION = /\b(?:not|no|never|cannot|without|avoid)\b|n't|ない|ません|禁止|不/i;
const REFUSAL =
  /\b(?:forb[ia]d|prohibit|bann?|reject|refus|declin|veto|ruled out|oppos|object(?=(?:s|ed) to))(?:e|e?[ds]|den)?\b|却下|拒否|\b(?:nicht|kein\w{0,2}|niemals|pas|jamais|nunca|não|non|niet|geen)\b(?!-)|(?:^| )не /i;
/** A double negative, which agrees. */
const NO_OBJECTION = /\bno (?:objection|problem|issue|concern)s?\b|(?:\bnot|n't) (?:mind|object)\b/gi;

/** Words that notes swap freely without saying anything else. */
const isInterchangeable = amongTerms(
  `chose chosen choose decided decision picked selected opted went going settled adopted use used using because since
    due given reason owing instead rather over favor favour must need needs needed required requires always first tried
    attempted attempt trying failed fails failure work worked don doesn didn cannot never currently remains ため 理由 採用
    選択 決定 使用 使う 必要`,
);

export const withoutMarks = (text: string): string => text.replace(MARKS, "");
const isNegated = (text: string): boolean => NEGATION.test(text);

export function isAgainst(text: string): boolean {
  const plain = text.replace(NO_OBJECTION, "");
  return isNegated(plain) || REFUSAL.test(plain);
}

/** What a text is about, for telling a rewording from another statement. */
export interface Wording {
  /** In order of first appearance. */
  words: Set<string>;
  /** Numbers, code and capitalised names. Changing one is never a rewording. */
  names: Set<string>;
  negated: boolean;
}

const NAME = /`[^`]+`|(?<=\S )[A-Z]\w*|\b\w*[\d_/]\w*|[\p{sc=Katakana}ー]+/gu;

export function wordingOf(text: string): Wording {
  const plain = withoutMarks(text);
  return {
    words: new Set(terms(plain).filter((word) => !isInterchangeable(word))),
    names: new Set(terms(plain.match(NAME)?.join(" ") ?? "")),
    // "Did not work" is "failed".
    negated: isNegated(plain.replace(/(?:not|n't) work/gi, "")),
  };
}

export const sharedWords = (a: Wording, b: Wording): string[] => [...a.words].filter((word) => b.words.has(word));

/** A text that only adds or omits words is the same note while this much of it is shared. */
const SAME_SHARE = 0.6;
/** One that also swaps words must share this much, and so many that the swap can hardly be its subject. */
const CLOSE_SHARE = 0.7;
const CLOSE_WORDS = 5;

/** How a new text stands to an old one: it says the `same` or more, `less`, or is `close` but for a few plain words. */
export function likeness(text: Wording, old: Wording): "same" | "less" | "close" | undefined {
  if (text.negated !== old.negated) return undefined;
  const shared = sharedWords(text, old);
  const share = shared.length / Math.max(text.words.size, old.words.size);
  if (!(share >= SAME_SHARE)) return undefined;
  const keepsNames = (from: Wording, to: Wording): boolean =>
    [...from.names].every((name) => !from.words.has(name) || to.words.has(name));
  if (shared.length === old.words.size) return "same";
  // In another order it may say the opposite, as "Redis over Postgres" does.
  if (shared.length === text.words.size && shared.join() === sharedWords(old, text).join()) return "less";
  const close = share >= CLOSE_SHARE && shared.length >= CLOSE_WORDS && keepsNames(text, old) && keepsNames(old, text);
  return close ? "close" : undefined;
}

/** A pattern of alternatives, which are set apart by white space. An underscore stands for a space. */
export const oneOf = (words: string): string => `(?:${words.trim().split(/\s+/).join("|").replaceAll("_", " ")})`;
