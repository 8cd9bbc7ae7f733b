import { CHOICE, FAILURE, OPEN, QUESTION, REASON } from "../text/cues.ts";
import { tagged } from "../text/json.ts";
import { sentences } from "../text/segment.ts";
import { shorten, shortenMiddle } from "../text/shorten.ts";
import type { At, Ledger, Message } from "./ledger.ts";
import { append, keepBest } from "./lists.ts";
import { SAVE_TAG } from "./save.ts";

const MAX_MESSAGE_CHARS = 12_000;
const MAX_SAVE_CHARS = 40_000;
/** Ten times what a briefing can show: enough to choose from, and little enough to choose quickly. */
const KEPT_CHARS = 150_000;
const PRUNE_AT_CHARS = 200_000;
const CUES = [FAILURE, REASON, CHOICE, OPEN];

/** A rough rank for whole messages. The briefing ranks the passages of those that stay. */
function messageWorth(message: Message): number {
  const opening = message.text.slice(0, 600);
  message.worth ??=
    (message.final ? 2 : 0) + (message.afterFailure ? 1 : 0) + CUES.filter((cue) => cue.test(opening)).length;
  return message.worth;
}

function prune(ledger: Ledger): void {
  const total = ledger.messages.length;
  const worth = (message: Message, index: number): number => messageWorth(message) + 10 * (index / total) ** 3;
  ledger.messages = keepBest(ledger.messages, KEPT_CHARS, worth, ({ text }) => text.length);
  ledger.messageChars = ledger.messages.reduce((sum, { text }) => sum + text.length, 0);
}

/** The question that a message ends on. A list of options or a last remark may follow it. */
function closingQuestion(text: string): string | undefined {
  const ending = text.slice(-700);
  if (!/[?？か요]/.test(ending)) return undefined;
  const lines = ending.split("\n").filter((line) => line.trim());
  const lastProse = lines.findLastIndex((line) => !/^\s*(?:[-*・]|\d+[.)])/.test(line));
  for (const line of lines.slice(Math.max(lastProse, 0)).reverse()) {
    const said = sentences(line);
    const asked = said.findIndex((sentence) => QUESTION.test(sentence));
    // "Shall I?" alone does not say what.
    if (asked >= 0) return said.slice(Math.max(asked - ((said[asked]?.length ?? 0) < 30 ? 1 : 0), 0)).join("");
  }
  return undefined;
}

export function foldAgent(ledger: Ledger, whole: string, final: boolean, at: At): void {
  const save = tagged(whole, SAVE_TAG);
  if (save) append(ledger.saves, { at, text: shorten(save, MAX_SAVE_CHARS) }, 5);
  const text = save
    ? whole
        .replace(save, "")
        .replace(new RegExp(`</?${SAVE_TAG}>`, "g"), "")
        .trim()
    : whole;
  if (!text) return;

  const question = closingQuestion(text);
  if (question) ledger.question = { at, text: shorten(question, 400) };
  const message = { at, text: shortenMiddle(text, MAX_MESSAGE_CHARS), final, afterFailure: ledger.turn.failed };
  ledger.turn.failed = false;
  ledger.messages.push(message);
  ledger.messageChars += message.text.length;
  if (ledger.messageChars > PRUNE_AT_CHARS) prune(ledger);
}
