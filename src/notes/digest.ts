import { causeOf } from "../ledger/cause.ts";
import type { Settings } from "../settings.ts";
import { clean } from "../text/clean.ts";
import { inert } from "../text/quote.ts";
import { comparable } from "../text/segment.ts";
import { count, shortenMiddle } from "../text/shorten.ts";
import { callLine, OUTCOME_WORDS, speech } from "../transcript/describe.ts";
import type { Event, Place } from "../transcript/event.ts";
import { lineMark } from "../transcript/marks.ts";
import type { Progress, Source } from "../transcript/progress.ts";
import type { Sink } from "../transcript/source.ts";
import { answered, type Said } from "./said.ts";

/** Over the cap, the lowest rank goes first, and within a rank the oldest. */
const RANKS = { fileText: 0, output: 1, call: 2, failure: 3, report: 4, agent: 5, user: 6 };
const CALL_CHARS = 600;
const EDIT_CHARS = 300;
const LABEL_CHARS = 30;
/** No one message may take more than this share of the cap. */
const MESSAGE_SHARE = 1 / 6;

/** What a refresh shows again must not crowd out the news: it goes first, but for the user's words. */
const rankAgain = (rank: number): number => (rank === RANKS.user ? RANKS.agent - 0.5 : rank - RANKS.user);

interface Entry extends Place {
  /** The line that its mark names. A queued prompt stands earlier than the line at which the agent got it. */
  shownLine: number;
  offset: number;
  turn: number;
  rank: number;
  speaker: string;
  /** Put off, since most entries of a long session are dropped before their text is needed. */
  text: () => string;
  size: number;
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

type Result = Extract<Event, { kind: "result" }>;

function squashed({ call, outcome, exit, rawOutput }: Result, settings: Settings): string | undefined {
  if (!settings("SQUASH_ENABLED")) return undefined;
  if (call.tool === "read" && outcome !== "failed") {
    const lines = rawOutput.trimEnd().split("\n").length;
    return lines > settings("SQUASH_READ_LINES") ? `[Read: ${lines} lines from ${call.subject}]` : undefined;
  }
  if (rawOutput.length <= settings("SQUASH_BASH_CHARS")) return undefined;
  const name = call.tool === "shell" ? "Bash" : call.name;
  const summary = `[${name}: ${exit === undefined ? OUTCOME_WORDS[outcome] : `exit ${exit}`}, ${rawOutput.length} chars output]`;
  return outcome === "failed" ? `${summary} ${clean(causeOf(rawOutput))}` : summary;
}

function entryOf(
  event: Event,
  settings: Settings,
  maxChars: number,
): Pick<Entry, "rank" | "speaker" | "text" | "size"> | undefined {
  const ready = (rank: number, speaker: string, text: string): ReturnType<typeof entryOf> => ({
    rank,
    speaker,
    text: () => text,
    size: text.length,
  });
  if (event.kind === "call") {
    const { speaker, text } = callLine(event, CALL_CHARS);
    if (event.call.tool !== "edit") return ready(RANKS.call, speaker, text);
    const change = (): string => `${text}\n${shortenMiddle(clean(event.rawInput), EDIT_CHARS)}`;
    return event.rawInput.length > 20 * EDIT_CHARS
      ? ready(RANKS.call, speaker, text)
      : { rank: RANKS.call, speaker, text: change, size: text.length + EDIT_CHARS };
  }
  if (event.kind === "result") {
    const { outcome, call, rawOutput } = event;
    if (outcome === "refused") return ready(RANKS.failure, `result of L${call.line}`, OUTCOME_WORDS.refused);
    if (outcome === "ok" && call.tool === "edit") return undefined;
    const rank = outcome === "failed" ? RANKS.failure : call.tool === "read" ? RANKS.fileText : RANKS.output;
    const speaker = `output of L${call.line}, ${OUTCOME_WORDS[outcome]}`;
    const summary = squashed(event, settings);
    if (summary) return ready(Math.max(rank, RANKS.output), speaker, summary);
    return {
      rank,
      speaker,
      text: () => shortenMiddle(clean(rawOutput), maxChars),
      size: Math.min(rawOutput.length, maxChars),
    };
  }
  const spoken = speech(event);
  if (!spoken || (event.kind === "user" && /^\/compact(?:\s|$)/.test(event.text))) return undefined;
  const rank = event.kind === "report" ? RANKS.report : spoken.speaker === "agent" ? RANKS.agent : RANKS.user;
  return ready(
    rank,
    spoken.speaker,
    shortenMiddle(spoken.text, event.kind === "report" ? Math.min(maxChars, 4000) : maxChars),
  );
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
