import { oneLine } from "./shorten.ts";

/** Scripts that put no space between words. Hangul has spaces, but glues particles to its nouns. */
const UNSPACED = /[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f]/;
const HIRAGANA_ONLY = /^[\u3040-\u309f]+$/;
const WORD = /[\p{L}\p{N}\p{M}]+/gu;
const ASCII_WORD = /[a-z0-9]+/g;
const NOT_LATIN = /[^\0-\u00bf\u2000-\u2bff]/;
/** `Intl.Segmenter` copies its input for every segment, so long runs are fed to it in pieces. */
const SEGMENTER_PIECE = /[\s\S]{1,400}/gu;
const ENDING = /(?<=[a-z]{3})(?:ations?|ing|ed|es|e|s)$/;

/** Words that say nothing about a subject. Rarity weighs down those of other languages. */
const FILLER = new Set(
  `a about after all also an and any are as at be been before but by can could did do does for from had has have how i if
   in into is it its just let like ll m me more my no not now of on one only or our re s should so still t than that the
   their them then there these they this those to too up us ve was we were what when where which while who why will with
   would you your`.split(/\s+/),
);

let wordSegmenter: Intl.Segmenter | undefined;
let sentenceSegmenter: Intl.Segmenter | undefined;

function unspacedWords(run: string): string[] {
  wordSegmenter ??= new Intl.Segmenter(undefined, { granularity: "word" });
  const words: string[] = [];
  for (const piece of run.match(SEGMENTER_PIECE) ?? []) {
    for (const { segment } of wordSegmenter.segment(piece)) {
      // Hiragana alone is grammar: particles and endings.
      if (!HIRAGANA_ONLY.test(segment)) words.push(segment);
    }
  }
  return words;
}

/** The words that carry a text's subject, in lower case and without their endings. Each is a substring of the text. */
export function terms(text: string): string[] {
  const lower = text.toLowerCase();
  const words = NOT_LATIN.test(lower)
    ? (lower.match(WORD) ?? []).flatMap((word) => (UNSPACED.test(word) ? unspacedWords(word) : word))
    : (lower.match(ASCII_WORD) ?? []);
  return words.filter((word) => !FILLER.has(word)).map((word) => word.replace(ENDING, ""));
}

/** Whether a term is one of a list's. The list is split at first use, since that loads the segmenter. */
export function amongTerms(list: string): (term: string) => boolean {
  let known: Set<string> | undefined;
  return (term) => {
    known ??= new Set(terms(list));
    return known.has(term);
  };
}

/** A full stop before a lower-case word ends a sentence in chat, though Unicode's rules read on. */
const SPACED_STOP = /(?<=[.!?]["”')*]{0,2}\s)(?<!\b(?:e\.g|i\.e|vs|etc|cf|\d)\.\s)(?<!\.\.\s)(?=\S)/;

const OPENERS = /[「『（【]{1,4}$/;
/** A quotation that is still open. A long one has most likely lost its closing bracket. */
const OPEN_QUOTE = /「[^」]{0,150}$/;
const PARTICLE = /^[とをはがのにでもや]/;

function unspacedSentences(text: string): string[] {
  sentenceSegmenter ??= new Intl.Segmenter(undefined, { granularity: "sentence" });
  const found = Array.from(sentenceSegmenter.segment(text), ({ segment }) => segment);
  // Unicode's rules leave a bracket that opens a sentence at the end of the one before.
  const opener = (index: number): string => (index < found.length - 1 && OPENERS.exec(found[index] ?? "")?.[0]) || "";
  return found.map((sentence, index) => opener(index - 1) + sentence.slice(0, sentence.length - opener(index).length));
}

/** A full stop within code or a quotation does not end the sentence around it. */
function goesOn(start: string, rest: string): boolean {
  return start.split("`").length % 2 === 0 || OPEN_QUOTE.test(start) || (start.endsWith("」") && PARTICLE.test(rest));
}

/** One line's sentences. Joined, they give the line again. */
export function sentences(line: string): string[] {
  const parts = line.split(SPACED_STOP).flatMap((part) => (/[。！？।]/.test(part) ? unspacedSentences(part) : part));
  const whole: string[] = [];
  for (const part of parts) {
    const last = whole.at(-1);
    if (last !== undefined && goesOn(last, part)) whole[whole.length - 1] = last + part;
    else whole.push(part);
  }
  return whole;
}

/** Length as information: a Han or kana character says about as much as two or three letters. */
export function heft(text: string): number {
  return text.length + 1.5 * (text.match(/[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]/g)?.length ?? 0);
}

/** Text as it is compared when case, emphasis and spacing should not matter. */
export function comparable(text: string): string {
  return oneLine(text.normalize("NFKC").toLowerCase().replace(/[`*]/g, "").replace(/[’‘]/g, "'"));
}
