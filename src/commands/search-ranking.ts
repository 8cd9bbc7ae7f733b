import MiniSearch from "minisearch";
import { keepBest } from "../ledger/lists.ts";
import { clean } from "../text/clean.ts";
import { terms } from "../text/segment.ts";
import type { Place } from "../transcript/event.ts";

export const PASSAGE_CHARS = 1000;
/** Only this many passages are segmented and indexed. */
const RANKED_PASSAGES = 300;
/** What a word counts when it stands elsewhere in the record, in the message before it, or in its turn's prompt. */
const NEARBY = 0.7;
/** The index knows only the narrowed passages, so its score counts less than rarity in the whole thread. */
const INDEX_SHARE = 0.6;

export interface Hit extends Place {
  speaker: string;
  text: string;
  score: number;
}

export interface Text {
  speaker: string;
  weight: number;
  /** Not yet redacted. */
  raw: string;
}

/** A text that has some of the query's words. `has` and `near` are their indexes, in it and in what it answers. */
export type Found = Text & Place & { has: number[]; near: number[] };

interface Query {
  wanted: readonly string[];
  phrase: string;
  /** The indexes of the words that a text in lower case has. */
  present(lower: string): number[];
  /** What those are worth together, by their rarity in the whole thread. */
  coverage(has: readonly number[]): number;
}

/** Stretches that end at a line or a space where one is near. */
function split(text: string): string[] {
  const found: string[] = [];
  for (let start = 0, end = 0; start < text.length; start = end) {
    const window = text.slice(start, start + PASSAGE_CHARS);
    const breaks = ["\n\n", "\n", "。", ". ", " "].map((mark) => window.lastIndexOf(mark) + mark.length);
    end =
      start +
      (window.length < PASSAGE_CHARS ? window.length : (breaks.find((at) => at > PASSAGE_CHARS / 2) ?? window.length));
    if (/[\ud800-\udbff]/.test(text.charAt(end - 1))) end++;
    found.push(text.slice(start, end).trim());
  }
  return found;
}

/** The best passages of the texts that were found. */
export function rankPassages(
  texts: readonly Found[],
  { wanted, phrase, present, coverage }: Query,
  limit: number,
): Hit[] {
  // Keyed by their text, so that of a thing that was said twice the later stays.
  const all = new Map(texts.flatMap((text) => split(clean(text.raw)).map((passage) => [passage, text] as const)));
  const matching = [...all].flatMap(([passage, text]) => {
    const has = present(passage.toLowerCase());
    const around = [...new Set([...text.has, ...text.near])].filter((word) => !has.includes(word));
    return has.length === 0 ? [] : { passage, text, covers: coverage(has) + NEARBY * coverage(around) };
  });
  const passages = keepBest(
    matching,
    Math.max(RANKED_PASSAGES, limit),
    ({ text, covers }) => text.weight * covers,
    () => 1,
  );
  const index = new MiniSearch<{ id: number; passage: string }>({
    fields: ["passage"],
    tokenize: terms,
    processTerm: (word) => word,
  });
  index.addAll(passages.map(({ passage }, id) => ({ id, passage })));
  const results = index.search(wanted.join(" "), {
    tokenize: (text) => text.split(" "),
    prefix: (word) => word.length > 2,
    bm25: { k: 1.2, b: 0.3, d: 0.5 },
  });
  const relevance = new Map(
    results.map(({ id, score, queryTerms }) => [id as number, score / Math.sqrt(queryTerms.length)]),
  );
  const [bestRelevance, bestCover] = [
    Math.max(1e-9, ...relevance.values()),
    Math.max(...passages.map(({ covers }) => covers)),
  ];
  return passages
    .map(({ passage, text, covers }, id): Hit => {
      const match =
        (INDEX_SHARE * (relevance.get(id) ?? 0)) / bestRelevance +
        covers / bestCover +
        (passage.toLowerCase().includes(phrase) ? 1 : 0);
      return { file: text.file, line: text.line, speaker: text.speaker, text: passage, score: text.weight * match };
    })
    .sort((a, b) => b.score - a.score)
    .slice(0, limit);
}
