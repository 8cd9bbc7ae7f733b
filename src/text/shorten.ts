export function oneLine(text: string): string {
  // A lone space is not matched, which spares most of the work.
  return text.replace(/\s{2,}|[^\S ]/g, " ").trim();
}

/** The first `max` units, never ending inside a surrogate pair. */
function head(text: string, max: number): string {
  return text.slice(0, Math.max(max, 0)).replace(/[\ud800-\udbff]$/, "");
}

function tail(text: string, max: number): string {
  return max > 0 ? text.slice(-max).replace(/^[\udc00-\udfff]/, "") : "";
}

/** At most `max` units, ending in "…" when anything was cut. */
export function shorten(text: string, max: number): string {
  return text.length <= max ? text : `${head(text, max - 1)}…`;
}

/** At most `max` units from the end, where a question has its point. */
export function ending(text: string, max: number): string {
  return text.length <= max ? text : `…${tail(text, max - 1).replace(/^\w{1,20} /, "")}`;
}

/** Keeps both ends, since a long message says what it wants before or after what was pasted into it. */
export function shortenMiddle(text: string, max: number, wholeLength = text.length): string {
  if (text.length <= max) return text;
  const half = Math.floor((max - 30) / 2);
  return `${head(text, half)}\n[… ${wholeLength - 2 * half} characters cut]\n${tail(text, half)}`;
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}
