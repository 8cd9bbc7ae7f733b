import { clean, cleanData } from "../text/clean.ts";
import { redactAnswer } from "../text/secrets/answer.ts";
import { redactPrinted } from "../text/secrets/printed.ts";
import { LONGEST_WORD } from "./abridge.ts";
import type { Call, Event } from "./event.ts";

export const MAX_TEXT_CHARS = 1_000_000;

/** Drops the middle of an oversized text, but halves no word: it may be a secret. */
function bounded(text: string): string {
  if (text.length <= MAX_TEXT_CHARS) return text;
  const nextBreak = (position: number): number =>
    position + Math.max(text.slice(position, position + LONGEST_WORD).search(/[^!-~\udc00-\udfff]/), 0);
  const kept = MAX_TEXT_CHARS / 2 - LONGEST_WORD;
  const [start, end] = [nextBreak(kept), nextBreak(text.length - kept)];
  // A slice would keep the whole of the original alive.
  return structuredClone(`${text.slice(0, start)}\n[… ${end - start} characters cut]\n${text.slice(end)}`);
}

const safe = (text: string): string => clean(bounded(text));

/** A call comes again with its result. */
let last: { raw: Call; safe: Call } | undefined;

function safeCall(raw: Call): Call {
  if (last?.raw !== raw) last = { raw, safe: { ...raw, subject: safe(raw.subject) } };
  return last.safe;
}

const QUESTIONS = /(?<=^(?:questions: )?question: ).*/gm;
/** `"question"="answer"`, or an item of a JSON list. */
const QUOTED_ANSWER = /(?<=(?:"=|\[ ?|", ?)")(?:[^\s"\\]|\\\S){1,8192}(?=")/g;

/** Secrets that only the call announces: a command may print one, and a tool that puts questions repeats the answers. */
function withoutAskedSecrets(output: string, { tool, subject }: Call): string {
  if (tool === "shell") return redactPrinted(output, subject);
  const questions = tool === "other" ? subject.match(QUESTIONS)?.join("\n") : undefined;
  return questions
    ? output.replace(QUOTED_ANSWER, (answer: string): string => redactAnswer(answer, questions))
    : output;
}

/** The gate between a host's reader and everything else. */
export function sanitize(event: Event): Event {
  switch (event.kind) {
    case "user": {
      const about = safe(event.about ?? "");
      return { ...event, text: redactAnswer(safe(event.text), event.via === "answer" ? about : ""), about };
    }
    case "agent":
    case "assignment":
      return { ...event, text: safe(event.text) };
    case "report":
      return { ...event, from: safe(event.from), text: safe(event.text) };
    case "call":
      return { kind: "call", call: safeCall(event.call), rawInput: bounded(event.rawInput) };
    case "result": {
      const { call, outcome, exit, rawOutput } = event;
      return {
        kind: "result",
        call: safeCall(call),
        outcome,
        exit,
        rawOutput: withoutAskedSecrets(bounded(rawOutput), call),
      };
    }
    case "injected":
    case "turn":
    case "mode":
      return event;
    default:
      return cleanData(event);
  }
}
