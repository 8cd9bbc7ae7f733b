import { comparable } from "../text/segment.ts";
import { shorten } from "../text/shorten.ts";
import type { At, Ledger } from "./ledger.ts";
import { append, take } from "./lists.ts";

const PIN_LINE = /^(un)?pin[:：]\s*(\S.*)$/i;
const MAX_PINS = 500;
const MAX_PIN_CHARS = 4000;

/** The pin that says exactly this, else every pin that has all of these words. */
function unpin(ledger: Ledger, words: string): boolean {
  const wanted = comparable(words);
  if (take(ledger.pins, ({ text }) => comparable(text) === wanted)) return true;
  const before = ledger.pins.length;
  const holds = (text: string, word: string): boolean =>
    /^\w+$/.test(word) ? text.split(/\W+/).includes(word) : text.includes(word);
  ledger.pins = ledger.pins.filter(({ text }) => !wanted.split(" ").every((word) => holds(comparable(text), word)));
  return ledger.pins.length < before;
}

/** Applies the `pin:` and `unpin:` lines of a prompt, and returns its other lines. Fenced text is pasted, not said. */
export function foldPins(ledger: Ledger, prompt: string, at: At): string {
  if (!/pin[:：]/i.test(prompt)) return prompt;
  let fenced = false;
  const others = prompt.split("\n").filter((line) => {
    if (line.trimStart().startsWith("```")) fenced = !fenced;
    const [, un, text] = (fenced ? null : PIN_LINE.exec(line.trimEnd())) ?? [];
    if (text === undefined) return true;
    if (un) return !unpin(ledger, text);
    take(ledger.pins, (pin) => pin.text === text);
    append(ledger.pins, { at, text: shorten(text, MAX_PIN_CHARS) }, MAX_PINS);
    return false;
  });
  return others.join("\n").trim();
}
