import { MARK, type Span } from "./secrets/rule.ts";
import { findSecrets } from "./secrets/scan.ts";

/** A mark can uncover a secret that was glued to the one it replaced. The limit keeps a chain of those linear. */
const MAX_PASSES = 8;

/** Replaces each secret, and each match of the user's global `extras`, with `[redacted]`. Idempotent. */
export function redact(text: string, ...extras: RegExp[]): string {
  let current = text;
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const spans = findSecrets(current);
    for (const extra of extras) findAll(current, extra, spans);
    const next = mask(current, spans);
    if (next === current) break;
    current = next;
  }
  return current;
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
