import { ERROR_LINE, QUESTION, REVERSAL, RULE } from "../text/cues.ts";
import type { Passage } from "../text/passages.ts";
import { heft, sentences, terms } from "../text/segment.ts";
import type { Channel } from "../transcript/event.ts";
import type { Piece } from "./ledger.ts";

/** What the circumstances add to the lasting worth of the user's words. */
const CHANNEL_WORTH: Record<Channel, number> = {
  // Typed to stop the agent, so it nearly always corrects it.
  refusal: 1.5,
  answer: 1.2,
  midturn: 0.3,
  command: 0,
  prompt: 0,
};
const AFTER_INTERRUPTION = 0.5;
/** The first request is what the whole session is for. */
const OPENING = 1;
const RULE_WORD = 0.7;
const REVERSAL_WORD = 0.5;
/** A statement that nothing in the agent's turn took up was not a request for that turn. It is meant for later. */
const UNANSWERED = 0.9;

/** Beyond this a message is mostly a paste or a document, and only its ends are surely addressed to the agent. */
const LONG_MESSAGE = 1000;
const MACHINE_START = /^(?:[>$❯#[{<(=+|@/]|-{2,}|\d{2,4}[-/:]\d|at \S+ \(|[\w./-]+:\d+|\w+: *$)/;

export interface Circumstances {
  via: Channel;
  afterInterruption: boolean;
  opening: boolean;
  /** It answers a question of the agent's. */
  answers: boolean;
  length: number;
}

/** Logs, code and terminal output, told from speech by how little of them is letters. */
function isPasted({ text, form }: Passage): boolean {
  const letters = text.replace(/[^\p{L}\p{M} ,.'、。]/gu, "").length;
  return form === "code" || MACHINE_START.test(text) || letters < text.length * 0.8;
}

const statements = (text: string): string[] => sentences(text).filter((sentence) => !QUESTION.test(sentence));

export function weigh(passage: Passage, atEdge: boolean, said: Circumstances): Pick<Piece, "lasting" | "passing"> {
  const { text } = passage;
  const standing =
    CHANNEL_WORTH[said.via] + (said.afterInterruption ? AFTER_INTERRUPTION : 0) + (said.opening ? OPENING : 0);
  const long = said.length > LONG_MESSAGE;
  if (isPasted(passage) && (said.length > text.length + 2 || heft(text) > 200)) {
    return { lasting: atEdge && !long ? standing / 2 : 0, passing: atEdge || ERROR_LINE.test(text) ? 0.45 : 0.15 };
  }
  const stated = statements(text).join("");
  const cues = (RULE.test(stated) ? RULE_WORD : 0) + (REVERSAL.test(stated) ? REVERSAL_WORD : 0);
  // "ok" or "go on" says nothing unless it answers something.
  const substance = said.answers || standing + cues > 0 ? 1 : Math.min(heft(text) / 30, 1);
  const weight = long && !atEdge ? 0.5 : 1;
  return {
    lasting: weight * (standing + cues + (stated ? 0.2 * substance : 0)),
    passing: weight * substance * (stated ? 0.9 : 0.7),
  };
}

/** What a piece gains once the turn is over, given what the agent said and did in it, in lower case. */
export function unansweredWorth(piece: Piece, echo: string): number {
  if (piece.lasting === 0) return 0;
  const ignored = statements(piece.text).map((statement) => {
    const words = terms(statement);
    const unheard = words.filter((word) => !echo.includes(word)).length;
    return unheard / Math.max(words.length, 4);
  });
  return UNANSWERED * Math.max(0, ...ignored) * Math.min(piece.passing / 0.9, 1);
}
