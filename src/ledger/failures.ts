import type { Failure, Ledger } from "./ledger.ts";
import { append, take } from "./lists.ts";

const MAX_FAILURES = 60;
export const MAX_WHAT_CHARS = 160;

/** `since` is the line of the call. A long command may tell of one failure in several results. */
export function recordFailure(ledger: Ledger, failure: Omit<Failure, "times">, since: number): void {
  const earlier = take(ledger.failures, (other) => other.what === failure.what);
  const sameRun = earlier?.at.file === failure.at.file && earlier.at.line > since;
  const cause = (sameRun && earlier.cause) || failure.cause;
  const times = (earlier?.times ?? 0) + (sameRun ? 0 : 1);
  const { at, what, exit, minor, suspects, brokenPart, tests } = failure;
  // Every step is compared with every failure, which is much faster when all have one shape.
  const entry = { at, what, cause, exit, times, minor, suspects, brokenPart, tests, rerun: undefined };
  append(ledger.failures, entry, MAX_FAILURES, (other) => other.minor || !!other.rerun);
  ledger.turn.failed = !minor;
}

/** An edit that missed leaves nothing to learn once the file has been changed after all. */
export function forgetMissedEdits(ledger: Ledger, path: string): void {
  const missed = ({ minor, suspects }: Failure): boolean =>
    minor && suspects.some(({ command }) => path === command || path.endsWith(`/${command}`));
  if (ledger.failures.some(missed)) ledger.failures = ledger.failures.filter((failure) => !missed(failure));
}
