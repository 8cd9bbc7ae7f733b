import { type Passage, passages } from "../text/passages.ts";
import { shorten, shortenMiddle } from "../text/shorten.ts";
import { type Of, opensTurn } from "../transcript/event.ts";
import { HANDOFF_SKILL } from "../transcript/handoff.ts";
import { COMPACT_WITH_FOCUS, MAX_FOCUS_CHARS, OWN_SKILL } from "../transcript/own.ts";
import { unansweredWorth } from "./echo.ts";
import type { At, Ledger, Piece, UserMessage } from "./ledger.ts";
import { append, keepBest } from "./lists.ts";
import { foldPins } from "./pins.ts";
import { repliedTo } from "./questions.ts";
import { foldRequest } from "./request.ts";
import { type Circumstances, weigh } from "./worth.ts";

/** A prompt's line stays whole up to this size, so that a rule is not parted from its reason. */
const PIECE_CHARS = 260;
const MAX_PROMPT_CHARS = 24_000;
const MAX_PIECES = 40;
const MAX_WORDS = 500;
const MAX_ASSIGNMENT_CHARS = 6000;

const pieceWorth = ({ lasting, passing }: Piece): number => lasting + passing;

function piecesOf(text: string, said: Circumstances): { pieces: Piece[]; pieceCount: number } {
  const all = passages(shortenMiddle(text, MAX_PROMPT_CHARS), PIECE_CHARS);
  const weighed = weigh(all, said).map((worth, index): Piece => {
    const { text: piece, needs } = all[index] as Passage;
    return { index, text: piece, ...(needs !== undefined && { needs }), ...worth };
  });
  const best = keepBest(weighed, MAX_PIECES, pieceWorth, () => 1);
  const needed = new Set(best.flatMap(({ index, needs }) => [index, needs]));
  return { pieces: weighed.filter(({ index }) => needed.has(index)), pieceCount: all.length };
}

/** The words with what the turn so far adds to their worth. */
export function weighedWords({ words, turn }: Ledger): UserMessage[] {
  const first = words.findLastIndex(({ at }) => at.seq < turn.from) + 1;
  const echo = turn.echo.toLowerCase();
  const weighed = words.slice(first).map((word) => ({
    ...word,
    pieces: word.pieces.map((piece) => ({
      ...piece,
      lasting: piece.lasting + unansweredWorth(piece, echo, turn.noted),
    })),
  }));
  return words.slice(0, first).concat(weighed);
}

function startTurn(ledger: Ledger, at: At): void {
  ledger.words = weighedWords(ledger);
  ledger.turn = { from: at.seq, echo: "", interrupted: false, failed: false, aside: false };
  if (ledger.words.length < MAX_WORDS) return;
  const total = ledger.words.length;
  const worth = (word: UserMessage, index: number): number =>
    Math.max(...word.pieces.map(({ lasting, passing }) => lasting + passing * (index / total) ** 4));
  ledger.words = keepBest(ledger.words, MAX_WORDS * 0.8, worth, () => 1);
}

export function foldUser(ledger: Ledger, event: Of<"user">, at: At, time: string): void {
  const { via } = event;
  const focus = COMPACT_WITH_FOCUS.exec(event.text)?.[1];
  const bytesBefore = via === "prompt" ? { bytesBefore: ledger.promptBytes } : {};
  if (via === "prompt") ledger.promptBytes += Buffer.byteLength(event.text);
  const { compactions } = ledger.delivery;
  if (focus && via === "prompt") ledger.focus = { text: shorten(focus, MAX_FOCUS_CHARS), compactions };
  else if (ledger.focus?.compactions !== compactions) ledger.focus = undefined;

  const text = foldPins(ledger, event.text.trim(), at);
  if (!text) return;
  const opens = opensTurn(via);
  const aside = opens && (focus !== undefined || OWN_SKILL.test(text));
  const about = shorten(event.about || (via === "prompt" && !aside ? repliedTo(ledger, text) : ""), 300);
  const said: Circumstances = {
    via,
    afterInterruption: ledger.turn.interrupted && !aside,
    opening: opens && !aside && ledger.request === undefined && ledger.words.length === 0,
    answers: ledger.question !== undefined && about !== "",
    length: text.length,
  };
  // A /compact that the host takes as a command has no turn of its own.
  if (aside) ledger.turn.aside ||= via === "prompt" || !focus;
  else if (opens) {
    startTurn(ledger, at);
    foldRequest(ledger, text, about, at);
  }
  if (!aside) [ledger.question, ledger.turn.askedAside] = [undefined, undefined];
  if (!aside || text.replace(OWN_SKILL, ""))
    ledger.words.push({ at, time, via, about, length: text.length, ...bytesBefore, ...piecesOf(text, said) });
}

/** The source's words have just come in. They must not overrule what was said here since, or with the handoff itself. */
export function foldHandoff(ledger: Ledger, { seq }: At): void {
  const { words } = ledger;
  // This thread's host never had the source's prompts.
  for (const word of words) word.bytesBefore = undefined;
  const asking = words.findLast(
    ({ at, pieces }) => at.file === 0 && pieces.some(({ text }) => HANDOFF_SKILL.test(text)),
  );
  const sourceEnd = words.at(-1)?.time;
  const isNewer = (word: UserMessage): boolean => word === asking || (!!sourceEnd && word.time > sourceEnd);
  const newer = words
    .filter(isNewer)
    .map((word, index, all) => ({ ...word, at: { ...word.at, seq: seq + index / all.length } }));
  ledger.words = [...words.filter((word) => !isNewer(word)), ...newer];
  ledger.turn.aside = true;
}

export function foldAssignment(ledger: Ledger, text: string, at: At): void {
  startTurn(ledger, at);
  // The first is the task itself, and the later ones amend it.
  const [first] = ledger.assignments;
  append(ledger.assignments, { at, text: shortenMiddle(text, MAX_ASSIGNMENT_CHARS) }, 12, (other) => other !== first);
  ledger.request = undefined;
  ledger.question = undefined;
}
