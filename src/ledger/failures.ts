import type { At, Failure, Ledger } from "./ledger.ts";
import { append, take } from "./lists.ts";
import { scopeOf } from "./shell/scope.ts";

const MAX_FAILURES = 60;
export const MAX_WHAT_CHARS = 160;

/** In events: room to read a help text or two before trying again. */
const RETRY_WITHIN = 16;

export const followsSoon = (failure: Pick<Failure, "at">, at: At): boolean => at.seq - failure.at.seq <= RETRY_WITHIN;

/** A slip or a script in the line is mended by another command, which cannot be told from the rest. */
export const isOneOff = ({ minor, suspects }: Failure): boolean =>
  minor || suspects.every(({ command }) => scopeOf(command)?.scripted);

/** Whether it may still be the state of the work. */
export const isOpenFailure = (failure: Failure): boolean => !failure.rerun && !isOneOff(failure);

/** The count starts again after a run that went well. Long lines that differ may be cut to the same `what`. */
const goesOn = (earlier: Failure, { suspects }: Pick<Failure, "suspects">): boolean =>
  (earlier.rerun?.status ?? "untold") === "untold" &&
  earlier.suspects.every(({ command }, index) => command === suspects[index]?.command);

/** `since` is the line of the call. A long command may tell of one failure in several results. */
export function recordFailure(ledger: Ledger, failure: Omit<Failure, "times">, since: number): void {
  const earlier = take(
    ledger.failures,
    (other) => other.what === failure.what && other.folder === failure.folder && !other.setAside === !failure.setAside,
  );
  const sameRun = earlier?.at.file === failure.at.file && earlier.at.line > since;
  const cause = (sameRun && earlier.cause) || failure.cause;
  const times = sameRun ? earlier.times : earlier && goesOn(earlier, failure) ? earlier.times + 1 : 1;
  const { at, what, folder, several, setAside, exit, minor, malformed, suspects, brokenPart, compile, tests } = failure;
  // Every step is compared with every failure, which is much faster when all have one shape.
  const entry = {
    at,
    what,
    folder,
    several,
    setAside,
    cause,
    exit,
    times,
    minor,
    malformed,
    suspects,
    brokenPart,
    compile,
    tests,
    rerun: undefined,
  };
  append(ledger.failures, entry, MAX_FAILURES, (other) => other.minor || !!other.rerun);
  ledger.turn.failed = !minor;
}

/** An edit that missed leaves nothing to learn once the file has been changed after all. */
export function forgetMissedEdits(ledger: Ledger, path: string): void {
  const missed = ({ minor, suspects }: Failure): boolean =>
    minor && suspects.some(({ command }) => path === command || path.endsWith(`/${command}`));
  if (ledger.failures.some(missed)) ledger.failures = ledger.failures.filter((failure) => !missed(failure));
}
