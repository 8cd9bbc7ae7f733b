import type { Excerpt } from "./excerpts.ts";
import { END, JOINT, phraseShare, START, tokensOf } from "./phrases.ts";
import { SIGNS } from "./signs.ts";
import type { Setting } from "./surroundings.ts";
import weights from "./weights.json";

/** Each weight is the logarithm of a factor on the odds. test/bench/fit.mjs writes them: see docs/benchmarks.md. */
const SIGN_WEIGHTS: Record<keyof typeof SIGNS, number> = weights.signs;
const WEIGHED_SIGNS = Object.entries(SIGNS).map(([name, measure]) => ({
  measure,
  weight: SIGN_WEIGHTS[name as keyof typeof SIGNS],
}));

/** The weights of the phrases that a token opens, by their second token. Its own is under "". */
type PhraseWeights = Map<string, Map<string, number>>;

function readPhraseWeights(): PhraseWeights {
  const known: PhraseWeights = new Map();
  for (const [weight, phrases] of Object.entries(weights.phrases))
    for (const phrase of phrases.split(" ")) {
      const [first = "", second = ""] = phrase.split(JOINT);
      known.set(first, (known.get(first) ?? new Map()).set(second, Number(weight)));
    }
  return known;
}

function weighWording(text: string, known: PhraseWeights): number {
  const tokens = tokensOf(text);
  let before = known.get(START);
  let sum = 0;
  for (const token of tokens) {
    const opened = known.get(token);
    sum += (opened?.get("") ?? 0) + (before?.get(token) ?? 0);
    before = opened;
  }
  return phraseShare(tokens) * (sum + (before?.get(END) ?? 0));
}

/** Gives the chance that the agent will need a passage. */
export function needOf(): (setting: Setting) => number {
  const known = readPhraseWeights();
  const wordings = new Map<Excerpt, number>();
  return (setting) => {
    let odds = WEIGHED_SIGNS.reduce((sum, { weight, measure }) => sum + weight * Number(measure(setting)), 0);
    for (const { excerpt, share } of setting.near) {
      const wording = wordings.get(excerpt) ?? weighWording(excerpt.text, known);
      wordings.set(excerpt, wording);
      odds += share * wording;
    }
    return 1 / (1 + Math.exp(-odds));
  };
}
