import { comparable } from "../text/segment.ts";
import { shorten } from "../text/shorten.ts";
import type { At, Ledger, Quote } from "./ledger.ts";
import { append, take } from "./lists.ts";

const PIN_LINE = /^(un)?pin[:：]\s*(\S.*)$/i;
/** With only this after it, "PIN:" gives the code for a card or a door. */
const CODE = /^[\p{Nd}\p{Pd}\s]+$/u;
const FENCE = /^\s*(?:`{3,}[^`]*|~{3,}.*)$/;
const MAX_PINS = 500;
const MAX_PIN_CHARS = 4000;
const MAX_UNPINNED = 50;

const gist = (text: string): string => comparable(text).replace(/^["'“「『]+|["'”」』.。!]+$/g, "");

/** The pin that says exactly this, else the one that has all of these words. Of several, none is surely meant. */
function namedPin(pins: readonly Quote[], words: string): Quote | undefined {
  const wanted = gist(words);
  const holds = (text: string, word: string): boolean =>
    /^\w+$/.test(word) ? text.split(/\W+/).includes(word) : text.includes(word);
  const fitting = pins.filter(({ text }) => wanted.split(/[ ,、]+/).every((word) => holds(gist(text), word)));
  return pins.find(({ text }) => gist(text) === wanted) ?? (wanted && fitting.length === 1 ? fitting[0] : undefined);
}

function unpin(ledger: Ledger, words: string): boolean {
  const named = namedPin(ledger.pins, words);
  if (!named) return false;
  const lifted = gist(named.text);
  ledger.pins = ledger.pins.filter(({ text }) => gist(text) !== lifted);
  append(ledger.unpinned, lifted, MAX_UNPINNED);
  // It may have been said plainly before it was pinned.
  for (const word of ledger.words) word.pieces = word.pieces.filter(({ text }) => gist(text) !== lifted);
  return true;
}

/** Whether a text repeats a pin that the user has lifted. */
export function repeatsUnpinned({ unpinned }: Ledger, text: string): boolean {
  return unpinned.some((lifted) => lifted.length > 8 && comparable(text).includes(lifted));
}

interface PinLine {
  line: string;
  lifts: boolean;
  text: string | undefined;
}

/** A prompt's lines, each with what it pins or unpins. Fenced text is pasted, not said. */
export function pinLines(prompt: string): PinLine[] {
  let fenced = false;
  // Elsewhere an indented line is likely pasted YAML.
  const isList = PIN_LINE.test(prompt.split("\n", 1)[0] ?? "");
  return prompt.split("\n").map((line) => {
    if (FENCE.test(line)) fenced = !fenced;
    const [, un, text] = (fenced ? null : PIN_LINE.exec(isList ? line.trim() : line.trimEnd())) ?? [];
    return { line, lifts: un !== undefined, text };
  });
}

/** Pins and unpins, and returns the lines that did neither. */
export function applyPins(ledger: Ledger, lines: readonly PinLine[], at: At): PinLine[] {
  return lines.filter(({ lifts, text }) => {
    if (text === undefined) return true;
    if (lifts) return !unpin(ledger, text);
    if (CODE.test(text)) return true;
    take(ledger.pins, (pin) => pin.text === text);
    take(ledger.unpinned, (lifted) => lifted === gist(text));
    append(ledger.pins, { at, text: shorten(text, MAX_PIN_CHARS) }, MAX_PINS);
    return false;
  });
}

/** Applies the `pin:` and `unpin:` lines of a prompt, and returns its other lines. */
export function foldPins(ledger: Ledger, prompt: string, at: At): string {
  if (!/pin[:：]/i.test(prompt)) return prompt;
  return applyPins(ledger, pinLines(prompt), at)
    .map(({ line }) => line)
    .join("\n")
    .trim();
}
