import type { Excerpt } from "./excerpts.ts";
import { phrasesOf } from "./phrases.ts";
import { SIGNS } from "./signs.ts";
import type { Setting } from "./surroundings.ts";
import weights from "./weights.json";

/** Each weight is the logarithm of a factor on the odds. test/bench/fit.mjs writes them: see docs/benchmarks.md. */
const SIGN_WEIGHTS: Record<keyof typeof SIGNS, number> = weights.signs;
const WEIGHED_SIGNS = Object.entries(SIGNS).map(([name, measure]) => ({
  measure,
  weight: SIGN_WEIGHTS[name as keyof typeof SIGNS],
}));

function phraseWeights(): Map<string, number> {
  const known = new Map<string, number>();
  for (const [weight, phrases] of Object.entries(weights.phrases))
    for (const phrase of phrases.split(" ")) known.set(phrase, Number(weight));
  return known;
}

/** Gives the chance that the agent will need a passage. */
export function needOf(): (setting: Setting) => number {
  const known = phraseWeights();
  const tones = new Map<Excerpt, number>();
  const toneOf = (excerpt: Excerpt): number => {
    let tone = tones.get(excerpt);
    if (tone === undefined) {
      const { all, share } = phrasesOf(excerpt.text);
      tone = share * all.reduce((sum, phrase) => sum + (known.get(phrase) ?? 0), 0);
      tones.set(excerpt, tone);
    }
    return tone;
  };
  return (setting) => {
    let odds = 0;
    for (const { weight, measure } of WEIGHED_SIGNS) odds += weight * Number(measure(setting));
    for (const [excerpt, share] of setting.near) odds += share * toneOf(excerpt);
    return 1 / (1 + Math.exp(-odds));
  };
}
