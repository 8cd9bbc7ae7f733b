import { causeOf } from "../ledger/cause.ts";
import type { Settings } from "../settings.ts";
import { clean } from "../text/clean.ts";
import { shortenMiddle } from "../text/shorten.ts";
import { callLine, OUTCOME_WORDS, speech } from "../transcript/describe.ts";
import type { Event, Of } from "../transcript/event.ts";

/** Over the cap, the lowest rank goes first, and within a rank the oldest. */
export const RANKS = { fileText: 0, output: 1, call: 2, failure: 3, report: 4, agent: 5, user: 6 };
const CALL_CHARS = 600;
const EDIT_CHARS = 300;

/** What one event gives the digest. */
export interface Content {
  rank: number;
  speaker: string;
  /** Put off, since most entries of a long session are dropped before their text is needed. */
  text: () => string;
  size: number;
}

type Result = Of<"result">;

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

export function entryOf(event: Event, settings: Settings, maxChars: number): Content | undefined {
  const ready = (rank: number, speaker: string, text: string): Content => ({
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
