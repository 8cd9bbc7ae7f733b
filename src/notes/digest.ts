import { causeOf } from "../ledger/cause.ts";
import type { Settings } from "../settings.ts";
import { clean } from "../text/clean.ts";
import { inert } from "../text/quote.ts";
import { comparable } from "../text/segment.ts";
import { shortenMiddle } from "../text/shorten.ts";
import { callLine, OUTCOME_WORDS, speech } from "../transcript/describe.ts";
import type { Event, Place } from "../transcript/event.ts";
import { lineMark } from "../transcript/marks.ts";
import type { Progress, Source } from "../transcript/progress.ts";
import type { Sink } from "../transcript/walk.ts";
import type { Said } from "./verify.ts";

/** Over the cap, the lowest rank goes first, and within a rank the oldest. */
const RANKS = { fileText: 0, output: 1, call: 2, failure: 3, report: 4, agent: 5, user: 6 };
const CALL_CHARS = 600;
const EDIT_CHARS = 300;
/** No one message may take more than this share of the cap. */
const MESSAGE_SHARE = 1 / 6;

interface Entry extends Place {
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

export interface DigestCollector {
  sink: Sink;
  /** `whole` keeps what the notes already cover, too. */
  finish(progress: Progress, isCovered: (place: Place) => boolean, whole: boolean): Digest;
}

type Result = Extract<Event, { kind: "result" }>;

function squashed({ call, outcome, exit, rawOutput }: Result, settings: Settings): string | undefined {
  if (!settings("SQUASH_ENABLED")) return undefined;
  if (call.tool === "read" && outcome !== "failed") {
    const lines = rawOutput.split("\n").length;
    return lines > settings("SQUASH_READ_LINES") ? `[Read: ${lines} lines from ${call.subject}]` : undefined;
  }
  if (rawOutput.length <= settings("SQUASH_BASH_CHARS")) return undefined;
  const name = call.tool === "shell" ? "Bash" : call.name;
  const summary = `[${name}: ${exit === undefined ? OUTCOME_WORDS[outcome] : `exit ${exit}`}, ${rawOutput.length} chars output]`;
  return outcome === "failed" ? `${summary} ${causeOf(rawOutput)}` : summary;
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
  if (!spoken || (event.kind === "user" && event.text.startsWith("/compact "))) return undefined;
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
function render(entries: readonly Entry[], cap: number, sources: readonly Source[]): string {
  const lines = entries.map((entry) => {
    const text = inert(entry.text()).trim().replace(/\n\s*/g, "\n  | ");
    return { rank: entry.rank, text: `${lineMark(entry, sources)} ${entry.speaker}: ${text}\n` };
  });
  const omission = (amount: number): string => `(${amount} entries left out for space, tool lines first)\n`;
  const kept = fit(lines, cap - omission(lines.length).length, ({ text }) => Buffer.byteLength(text));
  return (
    (kept.length < lines.length ? omission(lines.length - kept.length) : "") + kept.map(({ text }) => text).join("")
  );
}

export function collectDigest(settings: Settings): DigestCollector {
  const mode = settings("TRANSCRIPT_MODE");
  const tailBytes = settings("TRANSCRIPT_TAIL_KB") * 1024;
  const cap = mode === "incremental" ? (settings("DIGEST_KB") ?? 4 * settings("TRANSCRIPT_TAIL_KB")) * 1024 : tailBytes;
  const headTurns = mode === "head-tail" ? settings("TRANSCRIPT_HEAD_TURNS") : 0;
  const tailTurns = mode === "incremental" ? Number.POSITIVE_INFINITY : settings("TRANSCRIPT_TAIL_TURNS");
  const headBytes = settings("TRANSCRIPT_HEAD_KB") * 1024;
  let head: Entry[] = [];
  let tail: Entry[] = [];
  let [turn, gathered] = [0, 0];
  const weight = ({ size }: Entry): number => size + 30;
  const recent = (): Entry[] => tail.filter((entry) => entry.turn > turn - tailTurns);

  return {
    sink(event, place) {
      if ((event.kind === "user" && (event.via === "prompt" || event.via === "command")) || event.kind === "assignment")
        turn++;
      const inHead = headTurns > 0 && turn <= headTurns;
      const entry = entryOf(event, settings, Math.max((inHead ? headBytes : cap) * MESSAGE_SHARE, 200));
      if (!entry) return;
      (inHead ? head : tail).push({
        ...entry,
        ...place,
        line: (event.kind === "user" && event.textLine) || place.line,
        turn,
      });
      gathered += entry.size + 30;
      if (gathered < 4 * cap) return;
      [head, tail, gathered] = [fit(head, 2 * headBytes, weight), fit(recent(), 2 * cap, weight), 0];
    },
    finish({ sources }, isCovered, whole) {
      const reach = settings("RAW_DELTA_FACTOR") * tailBytes;
      const inReach = ({ file, offset }: Entry): boolean =>
        reach === 0 || (file === 0 && offset >= sources[0].bytes - reach);
      const shown = recent().filter(
        (entry) => inReach(entry) && (whole || mode !== "incremental" || !isCovered(entry)),
      );
      const gap =
        head.length > 0 && turn > headTurns + tailTurns ? `(${turn - headTurns - tailTurns} turns left out)\n` : "";
      const all = [...head, ...tail];
      return {
        text: render(head, headBytes, sources) + gap + render(shown, cap, sources),
        said: all
          .filter(({ speaker }) => speaker.startsWith("user"))
          .map(({ line, text }) => ({ line, text: comparable(text()) })),
        hasNews: all.some((entry) => !isCovered(entry)),
      };
    },
  };
}
