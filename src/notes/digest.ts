import type { Settings } from "../settings.ts";
import { comparable } from "../text/segment.ts";
import { count } from "../text/shorten.ts";
import type { Event, Place } from "../transcript/event.ts";
import { markedLine, opensTurn } from "../transcript/event.ts";
import type { Progress } from "../transcript/progress.ts";
import type { Sink } from "../transcript/source.ts";
import { isReply } from "./credit/quotations.ts";
import { answered, type Said } from "./credit/said.ts";
import { entryOf, RANKS } from "./digest-entries.ts";
import { digestLimits } from "./digest-limits.ts";
import { type Entry, fit, render } from "./digest-text.ts";
import type { Gathered } from "./gathered.ts";

const LABEL_CHARS = 30;
/** No one message may take more than this share of the cap. */
const MESSAGE_SHARE = 1 / 6;

/** What a refresh shows again must not crowd out the news: it goes first, but for the user's words. */
const rankAgain = (rank: number): number => (rank === RANKS.user ? RANKS.agent - 0.5 : rank - RANKS.user);

type Part = "head" | "tail";

export interface Digest {
  text: string;
  said: Said[];
  /** Whether anything was said or done that the notes do not cover. */
  hasNews: boolean;
}

/** Which part of a thread a digest is for. */
export interface DigestScope {
  isCovered(place: Place): boolean;
  /** Show what the notes already cover, too. */
  whole: boolean;
}

export interface DigestCollector {
  sink: Sink;
  /** Whether it had to drop entries for the sake of ones that this scope ranks lower. */
  isSkewed(scope: DigestScope): boolean;
  finish(progress: Progress, scope: DigestScope): Digest;
  gathered(): Gathered;
}

/** Whether what was gathered for no scope serves this one. Entries that the notes cover may have crowded out others. */
export function canGoOn({ tail, firsts, lasts }: Gathered, { isCovered }: DigestScope): boolean {
  return tail.dropped === 0 || !firsts.some(isCovered) || lasts.every(isCovered);
}

const startsTurn = (event: Event): boolean =>
  event.kind === "assignment" || (event.kind === "user" && opensTurn(event.via));

/** Gathers entries in bounded memory. The scope is given here if it is known before the transcript is read. */
export function collectDigest(settings: Settings, known?: DigestScope, earlier?: Gathered): DigestCollector {
  const { incremental, head, tail, rawBytes } = digestLimits(settings);
  const scoped = (entry: Entry, scope: DigestScope | undefined): Entry[] => {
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

  const recent = (): Entry[] => parts.tail.filter((entry) => entry.turn > turn - tail.turns);
  const thin = (part: Part, entries: Entry[], bytes: number): void => {
    parts[part] = fit(entries, 2 * bytes, ({ size }) => size + LABEL_CHARS);
    dropped[part] += entries.length - parts[part].length;
  };
  const thinAll = (): void => {
    thin("head", parts.head, head.bytes);
    thin("tail", recent(), tail.bytes);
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
      const inHead = head.turns > 0 && turn <= head.turns;
      const content = entryOf(event, settings, Math.max((inHead ? head.bytes : tail.bytes) * MESSAGE_SHARE, 200));
      if (!content) return;
      const shownLine = markedLine(event, line);
      const about = event.kind === "user" ? answered(lastMessage, event.about) : undefined;
      if (event.kind === "user" || event.kind === "agent") lastMessage = event.kind === "agent" ? event.text : "";
      if (!firsts.has(file)) firsts.set(file, { file, line });
      lasts.set(file, { file, line });
      const { rank, speaker, text, size } = content;
      for (const entry of scoped({ rank, speaker, text, size, file, line, offset, shownLine, turn, about }, known)) {
        parts[inHead ? "head" : "tail"].push(entry);
        unthinned += entry.size + LABEL_CHARS;
      }
      if (unthinned >= 4 * tail.bytes) thinAll();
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
      const inReach = ({ file, offset }: Entry): boolean =>
        rawBytes === 0 || (file === 0 && offset >= sources[0].bytes - rawBytes);
      const due = known ? recent() : recent().flatMap((entry) => scoped(entry, scope));
      const shown = due.filter(inReach);
      const skipped = turn - head.turns - tail.turns;
      const gap = skipped > 0 ? `(${count(skipped, "turn")} left out)\n` : "";
      return {
        text:
          render(parts.head, dropped.head, head.bytes, sources) +
          gap +
          render(shown, dropped.tail + due.length - shown.length, tail.bytes - gap.length, sources),
        said: [...parts.head, ...parts.tail].flatMap(({ shownLine, text, about }) =>
          about === undefined ? [] : { line: shownLine, text: comparable(text()), about },
        ),
        hasNews: ![...lasts.values()].every(scope.isCovered),
      };
    },
  };
}
