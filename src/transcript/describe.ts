import { inert } from "../text/quote.ts";
import { oneLine, shorten } from "../text/shorten.ts";
import type { Event, Of } from "./event.ts";

export interface Entry {
  speaker: string;
  text: string;
}

const CHANNEL_NOTES = {
  prompt: "",
  command: "",
  midturn: " (mid-turn)",
  answer: " (answering)",
  refusal: " (refusing a call)",
};

export const OUTCOME_WORDS = {
  ok: "ok",
  failed: "failed",
  refused: "refused by the user",
  unknown: "status not shown",
};

/** Who said what, for the events that are speech. Only the user's own words are ever labelled `user`. */
export function speech(event: Event): Entry | undefined {
  switch (event.kind) {
    case "user":
      return { speaker: `user${CHANNEL_NOTES[event.via]}`, text: event.text };
    case "assignment":
      return { speaker: "parent agent", text: event.text };
    case "agent":
    case "question":
      return { speaker: "agent", text: event.text };
    case "report":
      return {
        speaker: `report from ${shorten(inert(event.from).replace(/[^\w/.-]/g, ""), 60) || "a job"}`,
        text: event.text,
      };
    default:
      return undefined;
  }
}

/** A call on one line. */
export function callLine({ call }: Of<"call">, max: number): Entry {
  return { speaker: `tool ${call.name}`, text: shorten(oneLine(call.subject.slice(0, 2 * max)), max) };
}
