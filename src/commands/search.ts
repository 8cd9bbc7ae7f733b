import MiniSearch from "minisearch";
import { keepBest } from "../ledger/lists.ts";
import { clean } from "../text/clean.ts";
import { FAILURE } from "../text/cues.ts";
import { terms } from "../text/segment.ts";
import { speech } from "../transcript/describe.ts";
import type { Event, Place } from "../transcript/event.ts";
import { isOwnCall } from "../transcript/own.ts";
import type { Sink } from "../transcript/source.ts";

const PASSAGE_CHARS = 1000;
const MAX_TERMS = 24;
/** Substrings narrow the thread to this many texts, and those to this many passages, before any word is segmented. */
const KEPT_TEXTS = 400;
const RANKED_PASSAGES = 300;
/** What people and the agent said answers a question more often than a file that happens to have its words. */
const WEIGHTS = { user: 1.1, agent: 1, report: 0.5, call: 0.6, output: 0.45 };
/** What a word counts when it stands elsewhere in the record, or in the message before it. */
const NEARBY = 0.7;
/** The index knows only the narrowed passages, so its score counts less than rarity in the whole thread. */
const INDEX_SHARE = 0.6;
/** "What did the user say about…" names a speaker, not a word that was said. */
const NAMES_USER = /\b(?:did|does|has|had|is|was|what) the user(?: (?:say|said|want|ask|tell)\w*)?\b|ユーザー?[はが]/i;
/** A query may show what kind of record it is after. That kind then weighs this much. */
const ASKED_FOR: { query: RegExp; fits(event: Event): boolean; weight: number }[] = [
  { query: NAMES_USER, fits: ({ kind }) => kind === "user", weight: 2.2 },
  {
    query: /\b(?:commands?|how (?:do|did|to)|flags?|run)\b|コマンド|オプション|実行方法/i,
    fits: (event) => event.kind === "call" && event.call.tool === "shell",
    weight: 1.2,
  },
  { query: FAILURE, fits: (event) => event.kind === "result" && event.outcome === "failed", weight: 1.1 },
];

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

export function textOf(event: Event): Text | undefined {
  if (event.kind === "call")
    return { speaker: `tool ${event.call.name}`, weight: WEIGHTS.call, raw: event.rawInput || event.call.subject };
  if (event.kind === "result")
    return { speaker: `output of ${event.call.name}`, weight: WEIGHTS.output, raw: event.rawOutput };
  const spoken = event.kind === "question" ? undefined : speech(event);
  const weight = event.kind === "agent" ? WEIGHTS.agent : event.kind === "report" ? WEIGHTS.report : WEIGHTS.user;
  return spoken && { speaker: spoken.speaker, weight, raw: spoken.text };
}

/** Our own output repeats the thread, and our own command and skill repeat the question. */
function repeatsOthers(event: Event): boolean {
  if (event.kind === "user") return /^[/$]compact-plus:recall\b/.test(event.text);
  return (event.kind === "call" || event.kind === "result") && isOwnCall(event.call.subject);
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

export interface Search {
  sink: Sink;
  hits(limit: number): Hit[];
}

export function openSearch(query: string): Search {
  const phrase = query.toLowerCase().trim();
  // A query of filler words or particles alone is taken as it stands.
  const words = [...new Set(terms(query.replace(NAMES_USER, " ")))].slice(0, MAX_TERMS);
  const wanted = words.length > 0 ? words : [phrase];
  const askedFor = ASKED_FOR.filter((kind) => kind.query.test(query));
  const holders = wanted.map(() => 0);
  let seen = 0;
  let texts: (Text & Place & { has: number[]; near: number[]; exact: boolean })[] = [];
  let lastSaid: number[] = [];

  const present = (lower: string): number[] => wanted.flatMap((word, index) => (lower.includes(word) ? index : []));
  const rarity = (index: number): number => Math.log(1 + seen / (1 + (holders[index] ?? 0)));
  const coverage = (has: readonly number[]): number => has.reduce((sum, index) => sum + rarity(index), 0);
  const narrow = (): void => {
    // A long text has many words by chance.
    const worth = (text: (typeof texts)[number]): number =>
      (text.weight * coverage(text.has) * (text.exact ? 2 : 1)) / Math.log(2000 + text.raw.length);
    texts = keepBest(texts.reverse(), KEPT_TEXTS, worth, () => 1).reverse();
  };

  return {
    sink(event, place) {
      const text = textOf(event);
      if (!text || repeatsOthers(event)) return;
      text.weight = askedFor.find(({ fits }) => fits(event))?.weight ?? text.weight;
      const lower = text.raw.toLowerCase();
      const has = present(lower);
      seen++;
      for (const index of has) holders[index] = (holders[index] ?? 0) + 1;
      const line = (event.kind === "user" && event.textLine) || place.line;
      // An answer seldom repeats the words of what it answers.
      const near = lastSaid;
      if (event.kind === "user" || event.kind === "agent") lastSaid = present(lower.slice(-PASSAGE_CHARS));
      if (
        has.length > 0 &&
        texts.push({ ...text, file: place.file, line, has, near, exact: lower.includes(phrase) }) > 4 * KEPT_TEXTS
      )
        narrow();
    },
    hits(limit) {
      narrow();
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
    },
  };
}
