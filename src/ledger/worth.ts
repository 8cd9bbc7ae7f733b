import { ERROR_LINE, FOR_GOOD, POLITE, QUESTION, REVERSAL, RULE } from "../text/cues.ts";
import type { Passage } from "../text/passages.ts";
import { heft, sentences } from "../text/segment.ts";
import type { Channel } from "../transcript/event.ts";
import type { Piece } from "./ledger.ts";

/** What the circumstances add to the lasting worth of the user's words. */
const CHANNEL_WORTH: Record<Channel, number> = {
  // Typed to stop the agent, so it nearly always corrects it.
  refusal: 0.9,
  answer: 0.85,
  midturn: 0.3,
  command: 0,
  prompt: 0,
};
const AFTER_INTERRUPTION = 0.5;
/** The first request is what the whole session is for. */
const OPENING = 1;
/** A refusal or an answer is most often about the work at hand, so this much of its worth fades. */
const AT_HAND = 0.5;
const RULE_WORD = 0.7;
const FOR_GOOD_WORD = 1.3;
const REVERSAL_WORD = 0.5;

/** Beyond this a message is mostly a paste or a document, and only its ends are surely addressed to the agent. */
const LONG_MESSAGE = 1000;
const PASTE_LINES = 8;
const MACHINE_START = /^(?:[>$❯#[{<(=+|@/]|-{2,}|\d{2,4}[-/:]\d|at \S+ \(|[\w./-]+:\d+|\w+: *$)/;

/** Plain speech at the end of a line. */
const TYPED_END = /(?<= )\p{L}(?:[\p{L}\p{M}\d ,;'’/、。]|\.(?!\S)){24,}$/u;

type Worth = Pick<Piece, "lasting" | "passing">;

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

export const statements = (text: string): string[] =>
  sentences(text).filter((sentence) => !QUESTION.test(sentence) || POLITE.test(sentence));

/** Of a prompt's last line, the sentence that was typed straight after a paste, if any. */
const afterthought = ({ text, form }: Passage): string =>
  form === "code" ? "" : (TYPED_END.exec(text.slice(-300))?.[0] ?? "");

/** Between the first and the last line of a paste, a line that reads like speech is pasted too. */
function pastedLines(passages: readonly Passage[], length: number): boolean[] {
  const alone = passages.map(
    (passage) => isPasted(passage) && (length > passage.text.length + 2 || heft(passage.text) > 200),
  );
  const [first, last] = [alone.indexOf(true), alone.lastIndexOf(true)];
  const isOnePaste = last - first >= PASTE_LINES && 2 * alone.filter(Boolean).length > last - first;
  return alone.map(
    (pasted, index) =>
      pasted || (isOnePaste && index > first && index < last && !FOR_GOOD.test(passages[index]?.text ?? "")),
  );
}

export function weigh(passages: readonly Passage[], said: Circumstances): Worth[] {
  const pasted = pastedLines(passages, said.length);
  return passages.map((passage, index) =>
    worthOf(passage, pasted[index] === true, index === 0 || index === passages.length - 1, said),
  );
}

function worthOf(passage: Passage, pasted: boolean, atEdge: boolean, said: Circumstances): Worth {
  const text = (pasted && atEdge && afterthought(passage)) || passage.text;
  const standing =
    CHANNEL_WORTH[said.via] + (said.afterInterruption ? AFTER_INTERRUPTION : 0) + (said.opening ? OPENING : 0);
  const long = said.length > LONG_MESSAGE;
  if (pasted && text === passage.text) {
    return { lasting: atEdge && !long ? standing / 2 : 0, passing: atEdge || ERROR_LINE.test(text) ? 0.45 : 0.15 };
  }
  const stated = statements(text).join("");
  const ruling = FOR_GOOD.test(stated) ? FOR_GOOD_WORD : RULE.test(stated) ? RULE_WORD : 0;
  const cues = ruling + (REVERSAL.test(stated) ? REVERSAL_WORD : 0);
  // "ok" or "go on" says nothing unless it answers something.
  const substance = said.answers || standing + cues > 0 ? 1 : Math.min(heft(text) / 20, 1);
  const weight = long && !atEdge ? 0.5 : 1;
  return {
    lasting: weight * (standing + cues + (stated ? 0.2 * substance : 0)),
    passing:
      weight * substance * (stated ? 0.9 : 0.7) + (said.via === "refusal" || said.via === "answer" ? AT_HAND : 0),
  };
}
