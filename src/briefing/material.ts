import { type Conclusion, rankConclusions } from "./conclusions.ts";
import { type FactList, factLists } from "./facts.ts";
import type { BriefingInput } from "./input.ts";
import { type RankedWords, rankUserWords } from "./user-words.ts";

/** Ranked passages for a briefing and for the state file. The rest of what the agent said is in the history. */
const CONCLUSION_CHARS = 25_000;

/** All that a rendering chooses from, but for the notes. */
export interface Material {
  conclusions: readonly Conclusion[];
  lists: readonly FactList[];
  words: RankedWords;
}

/** The costly part of every rendering. It does not depend on the notes, so a worker does it once, while it waits for them. */
export function gather(input: BriefingInput): Material {
  return {
    conclusions: rankConclusions(input, CONCLUSION_CHARS),
    lists: factLists(input),
    words: rankUserWords(input),
  };
}
