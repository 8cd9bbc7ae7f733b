import type { At, Failure, Ledger } from "./ledger.ts";
import { append, take } from "./lists.ts";
import { isBuild, standsFor } from "./shell/coverage.ts";
import { toolOf } from "./shell/scope.ts";
import { parseSteps, type Step } from "./shell/steps.ts";

const MAX_FAILURES = 60;
export const MAX_WHAT_CHARS = 160;
/** Conflicts are a stage of a merge, which ends with a commit or by giving up. */
const CONFLICT = /^(?:CONFLICT |Automatic merge failed|error: could not apply)/;
const ENDS_MERGE = /^git (?:commit\b|\S+ --(?:continue|abort))/;

/** `since` is the line of the call. A long command may tell of one failure in several results. */
export function recordFailure(ledger: Ledger, failure: Omit<Failure, "times">, since: number): void {
  const earlier = take(ledger.failures, ({ what }) => what === failure.what);
  const sameRun = earlier?.at.file === failure.at.file && earlier.at.line > since;
  const cause = (sameRun && earlier.cause) || failure.cause;
  const times = (earlier?.times ?? 0) + (sameRun ? 0 : 1);
  append(ledger.failures, { ...failure, cause, times }, MAX_FAILURES, ({ minor, rerun }) => minor || !!rerun);
  ledger.turn.failed = !failure.minor;
}

/** Whether the end of `a && b` passing suggests that `a` is mended too. It does of a build, not of a linter. */
const isGroundwork = (command: string): boolean => parseSteps(command).at(-1)?.kind !== "check" || isBuild(command);

/** `unseen` is a run that hid its exit status but looked clean. */
type CleanStatus = "passed" | "unseen";

function settle(ledger: Ledger, failure: Failure, command: string, status: CleanStatus, at: At): void {
  const { suspects, minor, rerun, brokenPart } = failure;
  // A script on standard input is another script each time.
  const same = suspects.includes(command) && !command.includes("<<");
  if (!same && (minor || rerun?.status === "similar" || (rerun && status === "unseen"))) return;
  const cleared = suspects.filter((suspect) =>
    same ? suspect === command : standsFor(command, brokenPart ?? suspect),
  );
  if (cleared.length === 0) return;
  const left = suspects.filter((suspect) => !cleared.includes(suspect));
  if (status === "passed") {
    failure.suspects = same || left.length > 0 ? left : suspects;
    // Their own last result is still a failure, but no longer the state of the work.
    if (!same) ledger.runs = ledger.runs.filter((run) => run.status !== "failed" || !cleared.includes(run.command));
  }
  if (left.length > 0 && (left.at(-1) === suspects.at(-1) || !left.every(isGroundwork))) return;
  const exact = same && left.length === 0;
  failure.rerun = { at, status: status === "passed" && !exact ? "similar" : status };
}

/** Tells earlier failures of a step that ran again. `command` is the step with its folder. */
export function recordRerun(ledger: Ledger, step: Step, command: string, status: CleanStatus, at: At): void {
  if (status === "passed" && ENDS_MERGE.test(step.program))
    ledger.failures = ledger.failures.filter(({ cause }) => !CONFLICT.test(cause));
  // Few failures are of the same tool, and the others need not be taken apart.
  const tool = toolOf(step);
  for (const failure of ledger.failures) {
    // A line that only looked around cannot mend one that acted.
    if (failure.rerun?.status === "passed" || (step.kind === "inspection" && !failure.minor)) continue;
    if (failure.suspects.some((suspect) => suspect.includes(tool))) settle(ledger, failure, command, status, at);
  }
}

/** An edit that missed leaves nothing to learn once the file has been changed after all. */
export function forgetMissedEdits(ledger: Ledger, path: string): void {
  const missed = ({ minor, suspects }: Failure): boolean =>
    minor && suspects.some((suspect) => path === suspect || path.endsWith(`/${suspect}`));
  if (ledger.failures.some(missed)) ledger.failures = ledger.failures.filter((failure) => !missed(failure));
}
