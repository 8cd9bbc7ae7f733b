import type { Of } from "../../transcript/event.ts";
import { recordFailure } from "../failures.ts";
import type { At, Ledger } from "../ledger.ts";
import { liftRefusals, refusableOf } from "../refusals.ts";
import { isMisplaced, isUnparsed, wasRejected } from "../slips.ts";
import { type Blame, blame, blameConflict, blameHidden, isAnswer, missedFolder, printedPass } from "./blame.ts";
import { foldHistory, foldLog } from "./commits.ts";
import { endDetached, startDetached } from "./detached.ts";
import { failureOf } from "./failure.ts";
import { foldBranch, foldOpened } from "./names.ts";
import { foldPanes } from "./panes.ts";
import { MAX_COMMAND_CHARS, trackBaseline } from "./places.ts";
import { answersWith, setsScene } from "./programs.ts";
import { type Rerun, recordRerun } from "./reruns.ts";
import { foldRestores } from "./restores.ts";
import { doubtRun, recordRun } from "./runs.ts";
import { echoedExit, familyOf, parseSteps, type Step } from "./steps.ts";
import {
  checkedNothing,
  isSilent,
  leavesDoubt,
  printsOtherLog,
  showsReceipt,
  verdictOf,
  wouldShowFailure,
} from "./verdict.ts";
import { foldBroughtBack, foldCommitted, foldWrites } from "./writes.ts";

export type Result = Of<"result">;

/** Under `set -e` or after an `exit`, a line that failed may have stopped anywhere. */
const ENDS_EARLY = /^(?:set -|exit\b)/;
/** From here on, a status tells of a timeout or a signal. */
const FIRST_SIGNAL_EXIT = 124;

/** What a result says of the steps of its line. */
interface Reading {
  failed: boolean;
  blamed: Blame | undefined;
  passed(step: Step): boolean;
  /** Of a step whose exit status was hidden. */
  looksClean(step: Step): boolean;
}

function readResult({ outcome, exit, rawOutput }: Result, steps: readonly Step[], checks: readonly Step[]): Reading {
  const deciding = outcome === "unknown" ? [] : steps.filter(({ decides }) => decides);
  const echoed = new Map(
    checks.map((step) => [step, printedPass(steps, step, rawOutput) ? 0 : echoedExit(steps, step, rawOutput)]),
  );
  const hidden = checks.filter((step) => !deciding.includes(step) && echoed.get(step) === undefined);
  const judged = outcome === "failed" || (hidden.length > 0 && !printsOtherLog(steps, checks));
  const verdict = judged ? verdictOf(rawOutput) : undefined;
  const failed = outcome === "failed" && !isAnswer(deciding, exit ?? 0, rawOutput, verdict);
  const confessed = checks.filter((step) => echoed.get(step));
  const blamed =
    confessed.length > 0
      ? { suspects: confessed, certain: true }
      : failed
        ? blame(steps, deciding, hidden, verdict, rawOutput)
        : (blameHidden(steps, hidden, verdict, rawOutput) ?? blameConflict(steps, rawOutput));
  return {
    failed,
    blamed,
    passed: (step) => (outcome === "ok" && step.decides) || echoed.get(step) === 0,
    // With no exit status the output may not have been recorded, so its silence says nothing.
    looksClean: (step) =>
      !blamed &&
      (step.kind !== "check"
        ? showsReceipt(steps, step, rawOutput)
        : (verdict === "passed" || (exit !== undefined && isSilent(rawOutput))) &&
          wouldShowFailure(steps, step, rawOutput)),
  };
}

function rerunStatus({ passed, looksClean }: Reading, step: Step, blameless: boolean): Rerun["status"] | undefined {
  if (passed(step)) return "passed";
  if (looksClean(step)) return "unseen";
  return blameless && step.kind !== "inspection" ? "untold" : undefined;
}

/** An agent that runs a check again has stopped waiting for the earlier run, whose end may never be recorded. */
function lapseAbandoned({ workers }: Ledger, checks: readonly Step[], since: number): void {
  for (const worker of checks.length > 0 ? workers : []) {
    if (!worker.turnsLeft || worker.status !== "running" || worker.at.line > since) continue;
    if (checks.some(({ program }) => worker.label.includes(familyOf(program)))) worker.status = "unknown";
  }
}

/** Whether the line is sure to have come to a step: all that it depends on passed, or hardly ever fails. */
function wasReached({ failed, passed }: Reading, steps: readonly Step[], index: number): boolean {
  if (steps[index]?.conditional) return false;
  const before = steps.slice(0, index);
  if (failed && before.some(({ program }) => ENDS_EARLY.test(program))) return false;
  const list = before.slice(before.findLastIndex(({ next }) => next !== "&&" && next !== "|") + 1);
  const isSafe = ({ kind, program }: Step): boolean =>
    failed ? setsScene(program) : kind === "inspection" && !answersWith(program, 1);
  return list.every((step) => step.next === "|" || passed(step) || isSafe(step));
}

export function foldShell(ledger: Ledger, result: Result, at: At): void {
  const { call, outcome, exit, rawOutput } = result;
  const steps = parseSteps(call.subject);
  const checks = steps.filter(({ kind }) => kind === "check");
  const reading = readResult(result, steps, checks);
  const { failed, blamed, passed } = reading;
  const baseline = trackBaseline(ledger, steps, at);
  // Most commands only look around, and that can settle nothing but a slip.
  const openSlip = ledger.failures.some(({ minor, rerun }) => minor && !rerun);
  const misplaced = !!blamed && isMisplaced(rawOutput);
  // What one step did stands when another fails, unless the line was cut short or never began.
  const whole = !!blamed && exit !== undefined && exit < FIRST_SIGNAL_EXIT && !isUnparsed(rawOutput);

  steps.forEach((step, index) => {
    // Past a `cd` that failed, a step did not run where it was meant to, if at all.
    if (baseline.includes(step) || (step.folder && missedFolder(rawOutput))) return;
    const { kind, program, conditional } = step;
    if (kind === "check" && checkedNothing(step, rawOutput)) return;
    const suspected = blamed?.suspects.includes(step) ?? false;
    const guilty = suspected && blamed?.certain;
    const ran = !failed && !conditional;
    const reached = kind !== "inspection" && wasReached(reading, steps, index);
    const maySettle = kind !== "inspection" || (openSlip && !setsScene(program));
    const status = maySettle && rerunStatus(reading, step, ran && reached && !suspected);
    if (status) recordRerun(ledger, { step, status, output: rawOutput, at });
    const done = outcome === "ok" && ran && (passed(step) || !blamed);
    if (done || (whole && !suspected && !step.decides && wasReached(reading, steps, index)))
      foldWrites(ledger, step, passed(step), rawOutput, at);
    if (ledger.refusals.length > 0 && (ran || guilty)) liftRefusals(ledger, refusableOf(ledger, step), at);
    endDetached(ledger, step, rawOutput);
    if (program.startsWith("git log "))
      foldLog(ledger, { line: call.subject, steps, step, done, output: rawOutput, at });
    if (kind === "inspection") return;
    foldPanes(ledger, step, suspected, at);
    foldOpened(ledger, step, rawOutput, at);
    if (program.startsWith("git ")) {
      foldHistory(ledger, { line: call.subject, steps, step, done, output: rawOutput, at });
      foldCommitted(ledger, step, rawOutput, at);
      foldBroughtBack(ledger, step, rawOutput, at);
      if (done && !rawOutput.includes("error: pathspec")) foldRestores(ledger, step, rawOutput, at);
    }
    if (!passed(step) && (misplaced || (kind === "action" && !guilty && wasRejected(rawOutput)))) return;
    if (reached && !suspected && (passed(step) || !step.decides)) startDetached(ledger, steps, step, rawOutput, at);
    // A step whose exit status a failed line may have returned did not hide it.
    const unseen = failed ? kind === "check" && reached && !suspected && !step.decides : reached || status === "unseen";
    // With no outcome, the output may be only the start of it.
    const hidden = status === "unseen" && outcome !== "unknown" && !leavesDoubt(step, rawOutput) ? "clean" : "unseen";
    if (guilty || ((passed(step) || unseen) && (kind === "check" || steps[index - 1]?.next !== "|")))
      recordRun(ledger, step, passed(step) ? "passed" : guilty ? "failed" : hidden, at, call.line);
    else if (suspected && kind === "check" && !blamed?.unreached) doubtRun(ledger, step);
  });
  foldBranch(ledger, steps, rawOutput);
  if (exit !== undefined) lapseAbandoned(ledger, checks, call.line);

  if (blamed) {
    const failure = failureOf(ledger, result, steps, blamed, baseline);
    recordFailure(ledger, { at, ...failure, exit: failed ? exit : undefined }, call.line);
  } else if (outcome === "ok" && baseline.length === 0) {
    // A failure that no step could be blamed for is settled by the same line passing.
    const line = call.subject.slice(0, MAX_COMMAND_CHARS);
    for (const failure of ledger.failures)
      if (!failure.rerun && failure.suspects[0]?.command === line && failure.suspects.length === 1)
        failure.rerun = { at, status: "passed" };
  }
}
