import { CHOICE, FAILURE, OPEN, REASON } from "../text/cues.ts";
import { tagged } from "../text/json.ts";
import { shorten, shortenMiddle } from "../text/shorten.ts";
import type { At, Ledger, Message } from "./ledger.ts";
import { append, keepBest } from "./lists.ts";
import { foldClosingQuestions } from "./questions.ts";
import { foldSaveRequest } from "./request.ts";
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

export function foldAgent(ledger: Ledger, whole: string, final: boolean, at: At): void {
  const save = tagged(whole, SAVE_TAG);
  if (save) {
    append(ledger.saves, { at, text: shorten(save, MAX_SAVE_CHARS) }, 5);
    foldSaveRequest(ledger);
  }
  const text = save
    ? whole
        .replace(save, "")
        .replace(new RegExp(`</?${SAVE_TAG}>`, "g"), "")
        .trim()
    : whole;
  if (text) foldClosingQuestions(ledger, text, at);
  if (!text || ledger.turn.aside) return;

  const message = { at, text: shortenMiddle(text, MAX_MESSAGE_CHARS), final, afterFailure: ledger.turn.failed };
  ledger.turn.failed = false;
  ledger.messages.push(message);
  ledger.messageChars += message.text.length;
  if (ledger.messageChars > PRUNE_AT_CHARS) prune(ledger);
}
