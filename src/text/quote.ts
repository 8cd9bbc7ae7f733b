import { oneLine, shorten } from "./shorten.ts";

/** Tags that frame hook text, ours and the hosts'. */
const FRAME_TAG = /<(?=\/?(?:compact-plus|system-reminder|digest|previous-notes|computed-facts|compact-text))/gi;
const LINE_MARK = /\[((?:\w+:)?L\d+)\]/g;
/** A line of output that dresses up as the user, or as a pin. A field that holds an object is only code. */
const IMPERSONATION = /\b(?:user|human|(?:un)?pin)[\]>*]*\s*[:：](?!(?<=[{,;] user:) \{ \w+:)/i;

export function withoutFrameTags(text: string): string {
  return text.replace(FRAME_TAG, "‹");
}

/** Transcript text that can neither close our frame nor pass for an item of its own. */
export function inert(text: string): string {
  return withoutFrameTags(text).replace(LINE_MARK, "($1)");
}

/** Transcript text on one line, where it cannot start a heading or a role either. */
export function inline(text: string, max = Number.POSITIVE_INFINITY): string {
  return shorten(inert(oneLine(text)), max);
}

/** Hook text has system standing in the host, so what a tool or another agent wrote is kept short and in «». */
export function quoteOutput(text: string, max: number): string {
  const lines = text.split("\n").filter((line) => !IMPERSONATION.test(line));
  return `«${inline(lines.join(" ").replace(/[«»]/g, '"'), max)}»`;
}

export const quoteCommand = (text: string, max?: number): string => `\`${inline(text, max)}\``;
