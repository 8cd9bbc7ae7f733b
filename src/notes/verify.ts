import { type Claim, claimIn, clausesOf } from "./credit/attribution.ts";
import { hasOtherSource, MASK, masked, passesForUser, quotationsIn, sourcesOf } from "./credit/quotations.ts";
import type { Said } from "./credit/said.ts";
import { bearsOn, isBareAssent, type Proof, restates } from "./credit/support.ts";
import { wordingOf } from "./wording.ts";

interface Clause {
  claim: Claim | undefined;
  proofs: Proof[];
}

/** Loads the segmenter, and has V8 compile the patterns: it does at their second use, for each of its two kinds of string. */
export function warmUpChecks(): void {
  for (const note of ["The user approved a cache", "The user approved “a cache”"])
    for (let use = 0; use < 2; use++) creditsFalsely(note, []);
  wordingOf("a cache");
}

/** A note may speak for the user only in the user's own words, and only on the subject that they were about. */
export function creditsFalsely(note: string, said: readonly Said[]): boolean {
  const lines = Array.from(note.matchAll(/\bL(\d+)/g), (match) => Number(match[1]));
  const text = masked(note).replaceAll("’", "'").replaceAll("*", "");
  const quotes = quotationsIn(note).map((quote) => ({ ...quote, turns: sourcesOf(quote, lines, said) }));
  const unplaced = [...quotes];
  const clauses = clausesOf(text).map(
    (clause): Clause => ({
      claim: claimIn(clause),
      proofs: unplaced.splice(0, clause.split(MASK).length - 1).filter(({ turns }) => turns.length > 0),
    }),
  );
  const claims = clauses.some(({ claim }) => claim);
  const theirs = quotes.filter((quote) => !hasOtherSource(quote) && (claims || passesForUser(quote, said)));
  if (theirs.some(({ turns }) => turns.length === 0)) return true;

  // A "yes" that a note sets beside a statement claims that the user agreed to it.
  const whole: Claim = { text, grants: true, forbids: false };
  if (!claims) return theirs.some((quote) => isBareAssent(quote) && !bearsOn(whole, quote, text));

  const all = clauses.flatMap(({ proofs }) => proofs);
  const spare = clauses.flatMap(({ claim, proofs }) => (claim ? [] : proofs));
  const holds = (claim: Claim, own: readonly Proof[]): boolean => {
    if (claim.grants) return all.some((proof) => bearsOn(claim, proof, text));
    // Beside the user's own words, a reader can judge how the note puts them.
    const shown = [...own, ...spare].some((proof) => !isBareAssent(proof) || bearsOn(claim, proof, text));
    return shown || restates(claim, said, [...lines, ...all.flatMap(({ turns }) => turns.map(({ line }) => line))]);
  };
  return clauses.some(({ claim, proofs }) => claim && !holds(claim, proofs));
}
