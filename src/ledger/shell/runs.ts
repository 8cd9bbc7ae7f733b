import type { At, Ledger, RunStatus } from "../ledger.ts";
import { append, take } from "../lists.ts";
import { commandOf } from "./places.ts";
import type { Step } from "./steps.ts";
import { isQuoted, tokensOf } from "./tokens.ts";

const MAX_RUNS = 150;
/** A longer command is a script written for the moment, and could only be shown cut. */
export const MAX_RUN_CHARS = 260;

const MAX_QUOTED_CHARS = 50;

/** A message, a query or a script in quotes. It is new each time, while the flags around it are worth keeping. */
const isProse = (token: string): boolean =>
  isQuoted(token) && (token.includes("<<") || (token.length > MAX_QUOTED_CHARS && token.includes(" ")));

function outline(command: string): string {
  if (!/["']/.test(command)) return command;
  return tokensOf(command)
    .map((token) => (isProse(token) ? '"…"' : token))
    .join("");
}

/** A check that may have failed just now is no longer known to pass. */
export function doubtRun(ledger: Ledger, step: Step): void {
  const command = commandOf(ledger, step);
  take(ledger.runs, (run) => run.command === command && run.status !== "failed");
}

/** `since` is the line of the call. A long command may tell of one run in several results. */
export function recordRun(ledger: Ledger, step: Step, status: RunStatus, at: At, since: number): void {
  const text = step.kind === "check" ? step.text : outline(step.text);
  if (step.exported.length + text.length > MAX_RUN_CHARS || text.includes("<<")) return;
  const command = commandOf(ledger, { ...step, text });
  const earlier = take(ledger.runs, (run) => run.command === command);
  const sameRun = earlier?.at.file === at.file && earlier.at.line > since;
  const times = (earlier?.times ?? 0) + (sameRun ? 0 : 1);
  const run = { at, command, check: step.kind === "check", status, times };
  append(ledger.runs, run, MAX_RUNS, (other) => other.times === 1 && !other.check);
}
