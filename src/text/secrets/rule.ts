export const MARK = "[redacted]";
/** A value is judged by its start, so that a long one that is turned down costs little. */
export const JUDGED_LENGTH = 120;

export type Span = readonly [start: number, end: number];

/**
 * What one kind of secret looks like. Repeats are bounded: one that can fail late would take quadratic time on hostile
 * text, and an open `{n,}` overflows the stack of V8's regex engine on a run of several megabytes.
 */
export interface Rule {
  /** The pattern is tried only where the text has one of these, in either case. Two characters or more each. */
  readonly cues: readonly string[];
  /** Sticky. The secret is the first group that took part (which needs the flag `d`), or else the whole match. */
  readonly pattern: RegExp;
}

/** Finds the secret that a rule's match points at, if it is one. */
export type Reader = (text: string, match: RegExpExecArray) => Span | undefined;

export function anyOf(patterns: readonly RegExp[]): string {
  return `(?:${patterns.map((pattern: RegExp): string => pattern.source).join("|")})`;
}

export function readMatch(_text: string, match: RegExpExecArray): Span {
  return match.indices?.slice(1).find(Boolean) ?? [match.index, match.index + match[0].length];
}
