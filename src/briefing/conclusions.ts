import { CHOICE, OPEN, SETBACK } from "../text/cues.ts";
import { focusOn } from "./focus.ts";
import type { BriefingInput } from "./input.ts";
import { needOf } from "./need.ts";
import { byNovelty, type Candidate } from "./novelty.ts";
import type { Item } from "./page.ts";
import { settingsOf } from "./surroundings.ts";

/** What the agent took back is needed half as often as the rest, and misleads the rest of the time. */
const OVERRULED = 0.4;
/** What a passage on the subject of the `/compact` text gains, as a multiple of its worth. */
const IN_FOCUS = 9;

/** Passages share many words by chance. What repeats one is a passage with most of its words. */
const STRICTNESS = { any: 0.3, one: 1.5 };

export type Conclusion = Candidate;

export function subjectOf({ text }: Item): "failure" | "open" | "decision" {
  return SETBACK.test(text) ? "failure" : OPEN.test(text) && !CHOICE.test(text) ? "open" : "decision";
}

/** The agent's passages, best first, up to about `room` characters. */
export function rankConclusions({ ledger, focus }: BriefingInput, room: number): Conclusion[] {
  const [focused, need] = [focusOn(focus), needOf()];
  const candidates = settingsOf(ledger).map((setting) => {
    const { item, words, overruled } = setting;
    return { item, words, worth: need(setting) * (overruled ? OVERRULED : 1) * (1 + IN_FOCUS * focused(words)) };
  });
  return byNovelty(candidates, room, STRICTNESS);
}
