import type { Settings } from "../settings.ts";
import { inert } from "../text/quote.ts";
import { comparable } from "../text/segment.ts";
import { count } from "../text/shorten.ts";
import type { Event, Place } from "../transcript/event.ts";
import { lineMark } from "../transcript/marks.ts";
import type { Progress, Source } from "../transcript/progress.ts";
import type { Sink } from "../transcript/source.ts";
import { isReply } from "./credit/quotations.ts";
import { answered, type Said } from "./credit/said.ts";
import { type Content, entryOf, RANKS } from "./digest-entries.ts";
import type { Gathered } from "./gathered.ts";

const LABEL_CHARS = 30;
/** No one message may take more than this share of the cap. */
const MESSAGE_SHARE = 1 / 6;

/** What a refresh shows again must not crowd out the news: it goes first, but for the user's words. */
const rankAgain = (rank: number): number => (rank === RANKS.user ? RANKS.agent - 0.5 : rank - RANKS.user);

interface Entry extends Place, Content {
  /** The line that its mark names. A queued prompt stands earlier than the line at which the agent got it. */
  shownLine: number;
  offset: number;
  turn: number;
  /** Set for the user's words: what they answered. */
  about?: string | undefined;
}

type Part = "head" | "tail";

export interface Digest {
  text: string;
  said: Said[];
  /** Whether anything was said or done that the notes do not cover. */
  hasNews: boolean;
}

/** Which part of a thread a digest is for. */
export interface Scope {
  isCovered(place: Place): boolean;
  /** Show what the notes already cover, too. */
  whole: boolean;
}

export interface DigestCollector {
  sink: Sink;
  /** Whether it had to drop entries for the sake of ones that this scope ranks lower. */
  isSkewed(scope: Scope): boolean;
  finish(progress: Progress, scope: Scope): Digest;
  gathered(): Gathered;
}

/** Whether what was gathered for no scope serves this one. Entries that the notes cover may have crowded out others. */
export function canGoOn({ tail, firsts, lasts }: Gathered, { isCovered }: Scope): boolean {
  return tail.dropped === 0 || !firsts.some(isCovered) || lasts.every(isCovered);
}

function fit<T extends { rank: number }>(entries: readonly T[], cap: number, size: (entry: T) => number): T[] {
  let excess = entries.reduce((sum, entry) => sum + size(entry), 0) - cap;
  const dropped = new Set<T>();
  for (const entry of excess > 0 ? entries.toSorted((a, b) => a.rank - b.rank) : []) {
    if (excess <= 0) break;
    dropped.add(entry);
    excess -= size(entry);
  }
  return entries.filter((entry) => !dropped.has(entry));
}

/** Only a label starts a line. A message's own further lines are set off, so its text cannot forge a speaker. */
function render(entries: readonly Entry[], dropped: number, cap: number, sources: readonly Source[]): string {
  const lines = entries.map((entry) => {
    const text = inert(entry.text()).trim().replace(/\n\s*/g, "\n  | ");
    return {
      rank: entry.rank,
      text: `${lineMark({ file: entry.file, line: entry.shownLine }, sources)} ${entry.speaker}: ${text}\n`,
    };
  });
  const omission = (amount: number): string => `(${amount} entries left out for space, tool lines first)\n`;
  const kept = fit(lines, cap - omission(dropped + lines.length).length, ({ text }) => Buffer.byteLength(text));
  const left = dropped + lines.length - kept.length;
  return (left > 0 ? omission(left) : "") + kept.map(({ text }) => text).join("");
}

const startsTurn = (event: Event): boolean =>
  event.kind === "assignment" || (event.kind === "user" && (event.via === "prompt" || event.via === "command"));

/** Gathers entries in bounded memory. The scope is given here if it is known before the transcript is read. */
export function collectDigest(settings: Settings, known?: Scope, earlier?: Gathered): DigestCollector {
  const mode = settings("TRANSCRIPT_MODE");
  const incremental = mode === "incremental";
  const tailBytes = settings("TRANSCRIPT_TAIL_KB") * 1024;
  const cap = incremental ? (settings("DIGEST_KB") ?? 4 * settings("TRANSCRIPT_TAIL_KB")) * 1024 : tailBytes;
  const headBytes = settings("TRANSCRIPT_HEAD_KB") * 1024;
  const headTurns = mode === "head-tail" && headBytes > 0 ? settings("TRANSCRIPT_HEAD_TURNS") : 0;
  const tailTurns = incremental ? Number.POSITIVE_INFINITY : settings("TRANSCRIPT_TAIL_TURNS");
  const scoped = (entry: Entry, scope: Scope | undefined): Entry[] => {
    if (!incremental || !scope?.isCovered(entry)) return [entry];
    return scope.whole ? [{ ...entry, rank: rankAgain(entry.rank) }] : [];
  };
  const restored = (part: Part): Entry[] =>
    earlier?.[part].entries.flatMap((entry) => scoped({ ...entry, text: () => entry.text }, known)) ?? [];
  const byFile = (places: readonly Place[] = []): Map<number, Place> => new Map(places.map((at) => [at.file, at]));

  const parts = { head: restored("head"), tail: restored("tail") };
  // What is out of scope was not left out for space.
  const dropped = { head: earlier?.head.dropped ?? 0, tail: parts.tail.length > 0 ? (earlier?.tail.dropped ?? 0) : 0 };
  const [firsts, lasts] = [byFile(earlier?.firsts), byFile(earlier?.lasts)];
  let [turn, unthinned, lastMessage] = [earlier?.turn ?? 0, 0, earlier?.lastMessage ?? ""];

  const recent = (): Entry[] => parts.tail.filter((entry) => entry.turn > turn - tailTurns);
  const thin = (part: Part, entries: Entry[], bytes: number): void => {
    parts[part] = fit(entries, 2 * bytes, ({ size }) => size + LABEL_CHARS);
    dropped[part] += entries.length - parts[part].length;
  };
  const thinAll = (): void => {
    thin("head", parts.head, headBytes);
    thin("tail", recent(), cap);
    unthinned = 0;
  };
  // What the user's words answered is bulky, and matters only where they say little by themselves.
  const stored = (part: Part): Gathered[Part] => ({
    entries: parts[part].map((entry) => ({
      ...entry,
      text: entry.text(),
      about: entry.about && (isReply(comparable(entry.text())) ? entry.about : ""),
    })),
    dropped: dropped[part],
  });

  return {
    sink(event, { file, line, offset }) {
      if (startsTurn(event)) turn++;
      const inHead = headTurns > 0 && turn <= headTurns;
      const content = entryOf(event, settings, Math.max((inHead ? headBytes : cap) * MESSAGE_SHARE, 200));
      if (!content) return;
      const shownLine = (event.kind === "user" && event.textLine) || line;
      const about = event.kind === "user" ? answered(lastMessage, event.about) : undefined;
      if (event.kind === "user" || event.kind === "agent") lastMessage = event.kind === "agent" ? event.text : "";
      if (!firsts.has(file)) firsts.set(file, { file, line });
      lasts.set(file, { file, line });
      const { rank, speaker, text, size } = content;
      for (const entry of scoped({ rank, speaker, text, size, file, line, offset, shownLine, turn, about }, known)) {
        parts[inHead ? "head" : "tail"].push(entry);
        unthinned += entry.size + LABEL_CHARS;
      }
      if (unthinned >= 4 * cap) thinAll();
    },
    gathered() {
      thinAll();
      return {
        head: stored("head"),
        tail: stored("tail"),
        turn,
        lastMessage: answered(lastMessage),
        firsts: [...firsts.values()],
        lasts: [...lasts.values()],
      };
    },
    isSkewed: ({ isCovered }) => incremental && dropped.tail > 0 && [...firsts.values()].some(isCovered),
    finish({ sources }, scope) {
      const reach = settings("RAW_DELTA_FACTOR") * tailBytes;
      const inReach = ({ file, offset }: Entry): boolean =>
        reach === 0 || (file === 0 && offset >= sources[0].bytes - reach);
      const due = known ? recent() : recent().flatMap((entry) => scoped(entry, scope));
      const shown = due.filter(inReach);
      const skipped = turn - headTurns - tailTurns;
      const gap = skipped > 0 ? `(${count(skipped, "turn")} left out)\n` : "";
      return {
        text:
          render(parts.head, dropped.head, headBytes, sources) +
          gap +
          render(shown, dropped.tail + due.length - shown.length, cap - gap.length, sources),
        said: [...parts.head, ...parts.tail].flatMap(({ shownLine, text, about }) =>
          about === undefined ? [] : { line: shownLine, text: comparable(text()), about },
        ),
        hasNews: ![...lasts.values()].every(scope.isCovered),
      };
    },
  };
}
