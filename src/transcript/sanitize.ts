import { clean, cleanData } from "../text/clean.ts";
import type { Event } from "./event.ts";

export const MAX_TEXT_CHARS = 1_000_000;

/** Drops the middle of an oversized text, and with it any word that the cut would halve: it may be a secret. */
function bounded(text: string): string {
  if (text.length <= MAX_TEXT_CHARS) return text;
  const words = (part: string): string[] => part.split(/(?=\s)/);
  const head = words(text.slice(0, MAX_TEXT_CHARS / 2)).slice(0, -1);
  const tail = words(text.slice(-MAX_TEXT_CHARS / 2)).slice(1);
  // A slice would keep the whole of the original alive.
  return structuredClone(
    `${head.join("")}\n[… about ${text.length - MAX_TEXT_CHARS} characters cut]\n${tail.join("")}`,
  );
}

const safe = (text: string): string => clean(bounded(text));

/** The gate between a host's reader and everything else. */
export function sanitize(event: Event): Event {
  switch (event.kind) {
    case "user":
      return { ...event, text: safe(event.text), about: safe(event.about ?? "") };
    case "agent":
    case "assignment":
      return { ...event, text: safe(event.text) };
    case "report":
      return { ...event, from: safe(event.from), text: safe(event.text) };
    case "call":
      return {
        ...event,
        call: { ...event.call, subject: safe(event.call.subject) },
        rawInput: bounded(event.rawInput),
      };
    case "result":
      return {
        ...event,
        call: { ...event.call, subject: safe(event.call.subject) },
        rawOutput: bounded(event.rawOutput),
      };
    case "injected":
    case "turn":
    case "mode":
      return event;
    default:
      return cleanData(event);
  }
}
