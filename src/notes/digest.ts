import type { Settings } from "../settings.ts";
import { inert } from "../text/quote.ts";
import { comparable } from "../text/segment.ts";
import { count } from "../text/shorten.ts";
import type { Event, Place } from "../transcript/event.ts";
import { lineMark } from "../transcript/marks.ts";
import type { Progress, Source } from "../transcript/progress.ts";
import type { Sink } from "../transcript/source.ts";
import { answered, type Said } from "./credit/said.ts";
import { type Content, entryOf, RANKS } from "./digest-entries.ts";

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
}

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
export function collectDigest(settings: Settings, known?: Scope): DigestCollector {
  const mode = settings("TRANSCRIPT_MODE");
  const incremental = mode === "incremental";
  const tailBytes = settings("TRANSCRIPT_TAIL_KB") * 1024;
  const cap = incremental ? (settings("DIGEST_KB") ?? 4 * settings("TRANSCRIPT_TAIL_KB")) * 1024 : tailBytes;
  const headBytes = settings("TRANSCRIPT_HEAD_KB") * 1024;
  const headTurns = mode === "head-tail" && headBytes > 0 ? settings("TRANSCRIPT_HEAD_TURNS") : 0;
  const tailTurns = incremental ? Number.POSITIVE_INFINITY : settings("TRANSCRIPT_TAIL_TURNS");
  const parts: Record<"head" | "tail", Entry[]> = { head: [], tail: [] };
  const dropped = { head: 0, tail: 0 };
  const said: Said[] = [];
  let lastMessage = "";
  /** By file, the first and the last line that gave an entry. */
  const [firsts, lasts] = [new Map<number, Place>(), new Map<number, Place>()];
  let [turn, gathered] = [0, 0];

  const recent = (): Entry[] => parts.tail.filter((entry) => entry.turn > turn - tailTurns);
  const scoped = (entry: Entry, scope: Scope | undefined): Entry[] => {
    if (!incremental || !scope?.isCovered(entry)) return [entry];
    return scope.whole ? [{ ...entry, rank: rankAgain(entry.rank) }] : [];
  };
  const thin = (part: keyof typeof parts, entries: Entry[], bytes: number): void => {
    parts[part] = fit(entries, 2 * bytes, ({ size }) => size + LABEL_CHARS);
    dropped[part] += entries.length - parts[part].length;
  };

  return {
    sink(event, { file, line, offset }) {
      if (startsTurn(event)) turn++;
      const inHead = headTurns > 0 && turn <= headTurns;
      const content = entryOf(event, settings, Math.max((inHead ? headBytes : cap) * MESSAGE_SHARE, 200));
      if (!content) return;
      const shownLine = (event.kind === "user" && event.textLine) || line;
      if (event.kind === "user")
        said.push({ line: shownLine, text: content.text(), about: answered(lastMessage, event.about) });
      if (event.kind === "user" || event.kind === "agent") lastMessage = event.kind === "agent" ? event.text : "";
      if (!firsts.has(file)) firsts.set(file, { file, line });
      lasts.set(file, { file, line });
      for (const entry of scoped({ ...content, file, line, offset, shownLine, turn }, known)) {
        parts[inHead ? "head" : "tail"].push(entry);
        gathered += entry.size + LABEL_CHARS;
      }
      if (gathered < 4 * cap) return;
      thin("head", parts.head, headBytes);
      thin("tail", recent(), cap);
      gathered = 0;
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
        said: said.map((turn) => ({ ...turn, text: comparable(turn.text) })),
        hasNews: ![...lasts.values()].every(scope.isCovered),
      };
    },
  };
}
