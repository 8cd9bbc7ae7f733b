import { keepBest } from "../ledger/lists.ts";
import { FAILURE } from "../text/cues.ts";
import { terms } from "../text/segment.ts";
import { speech } from "../transcript/describe.ts";
import type { Event } from "../transcript/event.ts";
import { markedLine } from "../transcript/event.ts";
import { isOwnCall } from "../transcript/own.ts";
import type { Sink } from "../transcript/source.ts";
import { type Found, type Hit, PASSAGE_CHARS, rankPassages, type Text } from "./search-ranking.ts";

const MAX_TERMS = 24;
/** Substrings narrow the thread to this many texts before any word is segmented. */
const KEPT_TEXTS = 400;
/** What people and the agent said answers a question more often than a file that happens to have its words. */
const WEIGHTS = { user: 1.1, agent: 1, report: 0.5, call: 0.7, output: 0.45 };
/** "What did the user say about…" names a speaker, not a word that was said. */
const NAMES_USER = /\b(?:did|does|has|had|is|was|what) the user(?: (?:say|said|want|ask|tell)\w*)?\b|ユーザー?[はが]/i;
/** A query may show what kind of record it is after. That kind then weighs this much. */
const ASKED_FOR: { query: RegExp; fits(event: Event): boolean; weight: number }[] = [
  { query: NAMES_USER, fits: ({ kind }) => kind === "user", weight: 3 },
  {
    query: /\b(?:commands?|how (?:do|did|to)|flags?|run)\b|コマンド|オプション|実行方法/i,
    fits: (event) => event.kind === "call" && event.call.tool === "shell",
    weight: 1.45,
  },
  { query: FAILURE, fits: (event) => event.kind === "result" && event.outcome === "failed", weight: 1.1 },
];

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
  let texts: (Found & { exact: boolean })[] = [];
  let lastSaid: number[] = [];
  let lastAsked: number[] = [];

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
      const line = markedLine(event, place.line);
      // An answer seldom repeats the words of what it answers.
      const near = [...lastSaid, ...lastAsked];
      if (event.kind === "user") lastAsked = present(lower.slice(0, PASSAGE_CHARS));
      if (event.kind === "user" || event.kind === "agent") lastSaid = present(lower.slice(-PASSAGE_CHARS));
      if (
        has.length > 0 &&
        texts.push({ ...text, file: place.file, line, has, near, exact: lower.includes(phrase) }) > 4 * KEPT_TEXTS
      )
        narrow();
    },
    hits(limit) {
      narrow();
      return rankPassages(texts, { wanted, phrase, present, coverage }, limit);
    },
  };
}
