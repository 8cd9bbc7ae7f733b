import { followsSoon } from "../failures.ts";
import { type At, type Failure, type Ledger, RERUN_STATUSES, type RerunStatus, type Run } from "../ledger.ts";
import { take } from "../lists.ts";
import { STOPPED_AT_CONFLICT } from "./blame.ts";
import { isBuild, ranScript, standsFor, triesAgain } from "./coverage.ts";
import { runsNamedTests, showsNamedTestsPass } from "./named-tests.ts";
import { commandOf } from "./places.ts";
import { takesMessage } from "./programs.ts";
import { scopeOf, toolOf } from "./scope.ts";
import { familyOf, parseSteps, type Step } from "./steps.ts";
import { verdictOf } from "./verdict.ts";

/** A step that ran and is not known to have failed. */
export interface Rerun {
  step: Step;
  status: "passed" | "unseen" | "untold";
  output: string;
  at: At;
}

/** Conflicts are a stage of a merge, which ends with a commit or by giving up. */
const ENDS_MERGE = /^git (?:commit\b|reset --hard|\S+ --(?:continue|abort|skip))/;
const STILL_UNMERGED = /unmerged|needs merge|^(?:error|fatal):/m;
/** A pull that found both sides changed is done with once they have been brought together. */
const DIVERGED = /divergent branches|Not possible to fast-forward/;
const RECONCILES = /^git (?:pull\b|(?:rebase|merge|reset --hard) .*(?:(?:origin|upstream)\/|@\{u))/;
const FORMATS = / (?:fmt|format)$/;
const COMPLAINT =
  /(?<!(?:(?<!\d)0|\bno) )\b(?:errors?|fatal|fail(?:ed|ure)?|denied|rejected|refused|expected|not found)\b/i;

const rank = (status: RerunStatus | undefined): number => (status ? RERUN_STATUSES.indexOf(status) : -1);

/** One goal of a tool may take in another, as a test does a build, while an action must be repeated. */
const kinOf = (step: Step): string => (step.kind === "check" ? toolOf(step) : familyOf(step.program));

export function suspectOf(command: string): Failure["suspects"][number] {
  const step = parseSteps(command).at(-1);
  return { command, kin: step ? kinOf(step) : "", since: undefined };
}

/** Whether the end of `a && b` passing suggests that `a` is mended too. It does of a build or a formatter, not of a linter. */
const isGroundwork = (command: string): boolean =>
  parseSteps(command).at(-1)?.kind !== "check" || isBuild(command) || FORMATS.test(command);

/** A failure is only as settled as the least settled of its suspects. */
function statusOf({ suspects }: Failure): RerunStatus | undefined {
  const ranks = suspects.map(({ command, since }, index) =>
    index < suspects.length - 1 && isGroundwork(command) ? Math.max(rank(since), rank("similar")) : rank(since),
  );
  return RERUN_STATUSES[Math.min(...ranks)];
}

function improve(failure: Failure, status: RerunStatus | undefined, at: At): void {
  if (status && rank(status) >= rank(failure.rerun?.status)) failure.rerun = { at, status };
}

/** Agents run a failed check again through another filter, only to read its errors. */
function looksAgain({ files }: Ledger, failure: Failure, { step, output }: Rerun): boolean {
  const edited = step.kind === "check" && (files.at(-1)?.at.seq ?? 0) > failure.at.seq;
  return !edited && COMPLAINT.test(output.slice(-2000)) && verdictOf(output) !== "passed";
}

/** A commit or a pull request is told from another only by when it was made. One for a later request is other work. */
function isOtherWork({ request }: Ledger, failure: Failure, { step, at }: Rerun): boolean {
  return (request?.at.seq ?? 0) > failure.at.seq && !followsSoon(failure, at) && takesMessage(step.program);
}

/** Whether a rerun speaks for a suspect that reads otherwise. */
function isAlike(failure: Failure, suspect: string, command: () => string, rerun: Rerun): boolean {
  const { minor, brokenPart, compile } = failure;
  const { step, status, output, at } = rerun;
  if (ranScript(command(), output, suspect)) return true;
  const mayRetry = step.kind === "action" && status === "passed" && followsSoon(failure, at);
  if (mayRetry && triesAgain(command(), suspect, minor)) return true;
  // Slips are many and are listed last, so they are not compared with all that follows.
  return !minor && (standsFor(command(), brokenPart ?? suspect) || (!!compile && standsFor(command(), compile)));
}

/** The user may run what the agent could not, and paste the outcome. */
export function recordPasted({ failures }: Ledger, text: string, at: At): void {
  for (const failure of failures)
    if (!failure.rerun && showsNamedTestsPass(text, failure)) improve(failure, "named", at);
}

function settleMerges(ledger: Ledger, { step, status, output, at }: Rerun): void {
  if (ENDS_MERGE.test(step.program) && (status === "passed" || !STILL_UNMERGED.test(output)))
    ledger.failures = ledger.failures.filter(({ cause }) => !STOPPED_AT_CONFLICT.test(cause));
  if (status !== "passed" || !RECONCILES.test(step.program)) return;
  const folder = scopeOf(commandOf(ledger, step))?.folder;
  for (const failure of ledger.failures.filter(({ rerun, cause }) => !rerun && DIVERGED.test(cause)))
    if (failure.suspects.every(({ command }) => scopeOf(command)?.folder === folder)) improve(failure, "similar", at);
}

/** Tells earlier failures of a step that ran again. */
export function recordRerun(ledger: Ledger, rerun: Rerun): void {
  const { step, status, output, at } = rerun;
  if (step.program.startsWith("git ")) settleMerges(ledger, rerun);
  const kin = kinOf(step);
  const looks = step.kind === "inspection";
  const cleanCheck = step.kind === "check" && status !== "untold";
  const alike = status === "passed" ? "similar" : status;
  const [best, bestAlike] = [rank(status), rank(alike)];
  let placed: string | undefined;
  const command = (): string => (placed ??= commandOf(ledger, step));

  for (const failure of ledger.failures) {
    // A line that only looked around cannot mend one that acted.
    if (failure.rerun?.status === "passed" || (looks && !failure.minor)) continue;
    for (const suspect of failure.suspects) {
      if (suspect.kin !== kin || rank(suspect.since) >= best) continue;
      // A script on standard input is another script each time.
      const same = suspect.command === command() && !command().includes("<<");
      if (!same && (rank(suspect.since) >= bestAlike || !isAlike(failure, suspect.command, command, rerun))) continue;
      if (!same && isOtherWork(ledger, failure, rerun)) continue;
      if (status === "untold" && looksAgain(ledger, failure, rerun)) continue;
      suspect.since = same ? status : alike;
      improve(failure, statusOf(failure), at);
      if (cleanCheck && failure.compile && standsFor(command(), failure.compile))
        take(ledger.runs, (run) => run.command === suspect.command && run.status === "failed");
    }
    const mayBeNamed = cleanCheck && failure.tests && !failure.minor && rank(failure.rerun?.status) < rank("named");
    if (mayBeNamed && runsNamedTests(command(), output, failure)) improve(failure, "named", at);
  }

  if (!cleanCheck) return;
  // Their own last result is still a failure, but no longer the state of the work.
  const isOutdone = (run: Run): boolean =>
    run.status === "failed" &&
    run.command.includes(kin) &&
    run.command !== command() &&
    (standsFor(command(), run.command) || ranScript(command(), output, run.command));
  if (ledger.runs.some(isOutdone)) ledger.runs = ledger.runs.filter((run) => !isOutdone(run));
}
