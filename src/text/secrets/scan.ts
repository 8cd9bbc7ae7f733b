import { ANNOUNCEMENT, readAnnounced } from "./announced.ts";
import { FORMS } from "./forms.ts";
import { NEARBY, readNearby } from "./nearby.ts";
import { LIKELY_PLACES, PLACES, readLikelyPlace, readPlace } from "./places.ts";
import { type Reader, type Rule, readMatch, type Span } from "./rule.ts";

interface Cue {
  readonly cue: string;
  readonly pattern: RegExp;
  readonly read: Reader;
}

/**
 * Cues by the low five bits of their first three characters, which also folds case. One pass over this table is
 * several times faster than a search for each pattern, and a pattern is not even compiled until its cue turns up.
 */
const CUES = new Map<number, Cue[]>();
/** By the same hash, the `traitAt` bits of those cues. They turn most chance hits away before any look-up. */
const TRAITS = new Uint8Array(1 << 15);
const NOT_ASCII = 128;
addCues(FORMS, readMatch);
addCues(PLACES, readPlace);
addCues(LIKELY_PLACES, readLikelyPlace);
addCues([ANNOUNCEMENT], readAnnounced);
addCues([NEARBY], readNearby);

function addCues(rules: readonly Rule[], read: Reader): void {
  for (const { cues, pattern } of rules) {
    for (const cue of cues) {
      const first = hashAt(cue, 0);
      // Any character may follow a cue of two.
      const last = cue.length < 3 ? first + 31 : first;
      const traits = cue.length < 4 && cue.charCodeAt(0) < NOT_ASCII ? NOT_ASCII - 1 : traitAt(cue, 0);
      for (let hash = first; hash <= last; hash++) {
        TRAITS[hash] = (TRAITS[hash] ?? 0) | traits;
        CUES.set(hash, (CUES.get(hash) ?? []).concat({ cue, pattern, read }));
      }
    }
  }
}

function roll(hash: number, code: number): number {
  return ((hash << 5) | (code & 31)) & 0x7fff;
}

/** One bit: that the text starts in another script, or else one of seven, chosen by its fourth character. */
function traitAt(text: string, at: number): number {
  return text.charCodeAt(at) >= NOT_ASCII ? NOT_ASCII : 1 << ((text.charCodeAt(at + 3) & 31) % 7);
}

function hashAt(text: string, at: number): number {
  return roll(roll(roll(0, text.charCodeAt(at)), text.charCodeAt(at + 1)), text.charCodeAt(at + 2));
}

/** The next offset at which a cue may start, or -1. */
function findCue(text: string, from: number): number {
  let hash = 0;
  for (let at = from; at < text.length; at++) {
    hash = roll(hash, text.charCodeAt(at));
    const traits = TRAITS[hash] ?? 0;
    if (traits !== 0 && at >= from + 2 && traits & traitAt(text, at - 2)) return at - 2;
  }
  return -1;
}

/** Ignores the bits in which Latin or Cyrillic cases differ; the pattern has the last word. */
function fitsCue(text: string, at: number, cue: string): boolean {
  for (let index = 0; index < cue.length; index++) {
    const code = cue.charCodeAt(index);
    if ((text.charCodeAt(at + index) ^ code) & (code >= NOT_ASCII ? ~0x60 : ~0x20)) return false;
  }
  return true;
}

/** Every rule reads the same text, so that one rule's mark cannot hide half of a secret from another. */
export function findSecrets(text: string): Span[] {
  const spans: Span[] = [];
  // A rule never starts again inside a secret it found, which would take quadratic time.
  let reached: Map<RegExp, number> | undefined;
  for (let at = findCue(text, 0); at >= 0; at = findCue(text, at + 1)) {
    for (const { cue, pattern, read } of CUES.get(hashAt(text, at)) ?? []) {
      if (!fitsCue(text, at, cue) || at < (reached?.get(pattern) ?? 0)) continue;
      pattern.lastIndex = at;
      const match = pattern.exec(text);
      const span = match && read(text, match);
      if (!span) continue;
      spans.push(span);
      reached = (reached ?? new Map<RegExp, number>()).set(pattern, span[1]);
    }
  }
  return spans;
}
