import { ACKNOWLEDGES } from "../text/cues.ts";
import { terms } from "../text/segment.ts";
import { shorten } from "../text/shorten.ts";
import type { Ledger, Piece } from "./ledger.ts";
import { statements } from "./worth.ts";

/** A statement that nothing in the agent's turn took up was not a request for that turn. It is meant for later. */

const UNANSWERED = 0.9;
/** The agent took note and did nothing else, so there was nothing to do yet. */
const ONLY_NOTED = 1.1;
/** Enough of a turn to tell which of the user's statements it took up. */
const MAX_ECHO_CHARS = 6000;
const MAX_NOTE_CHARS = 400;
/** An afterthought may follow a request or a paste with no full stop between them. */
const CLOSING_WORDS = 6;
const CLOSING_SHARE = 0.8;
/** A statement of fewer words says too little to count in full. */
const FEW_WORDS = 3;

/** `text` is what the agent said, or the subject of a call. To say a rule back is not to act on it. */
export function foldEcho(turn: Ledger["turn"], text: string): void {
  if (turn.echo === "" && text.length < MAX_NOTE_CHARS && ACKNOWLEDGES.test(text)) turn.noted = true;
  else if (turn.echo.length < MAX_ECHO_CHARS) turn.echo += `${shorten(text, 1500)}\n`;
}

/** What a piece gains once the turn is over, given what the agent said and did in it, in lower case. */
export function unansweredWorth(piece: Piece, echo: string, noted = false): number {
  const substance = Math.min(piece.passing / 0.9, 1);
  if (noted && echo === "") return ONLY_NOTED * substance;
  if (piece.lasting === 0) return 0;
  const missed = statements(piece.text).flatMap((statement) => {
    const unheard = terms(statement).map((word) => !echo.includes(word));
    const shareOf = (words: boolean[]): number => words.filter(Boolean).length / Math.max(words.length, FEW_WORDS);
    return [shareOf(unheard), CLOSING_SHARE * shareOf(unheard.slice(-CLOSING_WORDS))];
  });
  return UNANSWERED * Math.max(0, ...missed) * substance;
}
