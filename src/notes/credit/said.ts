import type { Ledger } from "../../ledger/ledger.ts";
import { comparable } from "../../text/segment.ts";

/** Something that the user really typed, in comparable form, and its line. */
export interface Said {
  line: number;
  text: string;
  /** What it answered: the agent's message just before it, and any question put or call refused. */
  about: string;
}

const MAX_ABOUT_CHARS = 6000;

export function answered(message: string, about = ""): string {
  return `${message}\n${about}`.slice(-MAX_ABOUT_CHARS);
}

/** The user's turns that the ledger still holds. */
export function saidIn({ words, messages, pins, request }: Ledger): Said[] {
  const turns = words.map(({ at, about, pieces }, index) => {
    const since = words[index - 1]?.at.seq ?? -1;
    const message = messages.findLast((candidate) => candidate.at.seq > since && candidate.at.seq < at.seq);
    return { at, text: pieces.map(({ text }) => text).join(" "), about: answered(message?.text ?? "", about) };
  });
  const others = [...pins, ...(request ? [request] : [])].map(({ at, text }) => ({ at, text, about: "" }));
  return [...turns, ...others].map(({ at, text, about }) => ({ line: at.line, text: comparable(text), about }));
}
