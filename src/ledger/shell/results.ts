import { oneLine, shorten } from "../../text/shorten.ts";
import type { Of } from "../../transcript/event.ts";
import { causeOf } from "../cause.ts";
import { MAX_WHAT_CHARS, recordFailure } from "../failures.ts";
import type { At, Failure, Ledger } from "../ledger.ts";
import { liftRefusals, refusableOf } from "../refusals.ts";
import { isSlip } from "../slips.ts";
import { type Blame, blame, blameHidden, brokenPartOf, isAnswer, missedFolder } from "./blame.ts";
import { failedTests } from "./named-tests.ts";
import { foldArtifact, foldBranch } from "./names.ts";
import { foldPanes } from "./panes.ts";
import { commandOf, isInScratch, MAX_COMMAND_CHARS, trackBaseline } from "./places.ts";
import { setsScene } from "./programs.ts";
import { type Rerun, recordRerun, suspectOf } from "./reruns.ts";
import { recordRun } from "./runs.ts";
import { echoedExit, familyOf, parseSteps, type Step } from "./steps.ts";
import { isSilent, printsOtherLog, showsReceipt, verdictOf, wouldShowFailure } from "./verdict.ts";
import { foldWrites } from "./writes.ts";

export type Result = Of<"result">;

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
  const echoed = new Map(checks.map((step) => [step, echoedExit(steps, step, rawOutput)]));
  const hidden = checks.filter((step) => !deciding.includes(step) && echoed.get(step) === undefined);
  const judged = outcome === "failed" || (hidden.length > 0 && !printsOtherLog(steps, checks));
  const verdict = judged ? verdictOf(rawOutput) : undefined;
  const failed = outcome === "failed" && !isAnswer(deciding, exit ?? 0, rawOutput, verdict);
  const confessed = checks.filter((step) => echoed.get(step));
  const blamed =
    confessed.length > 0
      ? { suspects: confessed, certain: true }
      : failed
        ? blame(deciding, hidden, verdict, rawOutput)
        : blameHidden(steps, hidden, verdict, rawOutput);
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

/** As one line, which enters a folder only once. */
function joined(commands: readonly string[]): string {
  const entry = (command = ""): string => /^cd .*? && /.exec(command)?.[0] ?? "";
  const short = commands.map((command, index) =>
    entry(command) === entry(commands[index - 1]) ? command.slice(entry(command).length) : command,
  );
  return short.join("; ");
}

function failureOf(
  ledger: Ledger,
  { call, rawOutput }: Result,
  steps: readonly Step[],
  blamed: Blame,
  baseline: readonly Step[],
): Omit<Failure, "at" | "times"> {
  const line = call.subject.slice(0, MAX_COMMAND_CHARS);
  // The end of a pipeline, such as `head`, does not stand for the line. A lone command does.
  const lone = steps.filter(({ program }) => !setsScene(program));
  const suspects = blamed.suspects.length === 0 && lone.length === 1 ? lone : blamed.suspects;
  const commands = [...new Set(suspects.map((step) => commandOf(ledger, step)))];
  const typed = oneLine(line).replace(`cd ${ledger.session.cwd} && `, "");
  // Filters and labels around a check are noise, and a long line would be cut before the action that failed.
  const tells = ({ kind, text }: Step): boolean =>
    kind === "check" || (kind === "action" && typed.length > MAX_WHAT_CHARS && !text.includes("<<"));
  const bySuspects = !blamed.unreached && suspects.length > 0 && suspects.every(tells);
  const cause = causeOf(rawOutput);
  const looked = (suspects.length > 0 ? suspects : steps).every(({ kind }) => kind === "inspection");
  const onBaseline = suspects.length > 0 && suspects.every((step) => baseline.includes(step));
  const onCopy = commands.length > 0 && commands.every(isInScratch);
  const brokenPart = commands.length === 1 ? brokenPartOf(commands[0] as string, rawOutput) : undefined;
  return {
    what:
      shorten(bySuspects ? oneLine(joined(commands)) : typed, MAX_WHAT_CHARS) +
      (onBaseline ? " # changes set aside" : ""),
    cause,
    minor: onBaseline || onCopy || looked || isSlip(line, rawOutput, cause),
    suspects: (commands.length > 0 ? commands : [line]).map(suspectOf),
    tests: failedTests(rawOutput),
    brokenPart,
  };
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

  steps.forEach((step, index) => {
    // Past a `cd` that failed, a step did not run where it was meant to, if at all.
    if (baseline.includes(step) || (step.folder && missedFolder(rawOutput))) return;
    const { kind, program, conditional } = step;
    const suspected = blamed?.suspects.includes(step) ?? false;
    const guilty = suspected && blamed?.certain;
    const ran = !failed && !conditional;
    const maySettle = kind !== "inspection" || (openSlip && !setsScene(program));
    const status = maySettle && rerunStatus(reading, step, ran && !suspected);
    if (status) recordRerun(ledger, { step, status, output: rawOutput, at });
    if (outcome === "ok" && ran && (passed(step) || !blamed)) foldWrites(ledger, step, rawOutput, at);
    if (ledger.refusals.length > 0 && (ran || guilty)) liftRefusals(ledger, refusableOf(ledger, step), at);
    if (kind === "inspection") return;
    foldPanes(ledger, step, suspected, at);
    foldArtifact(ledger, step, rawOutput, at);
    if (kind === "check" || guilty || (ran && steps[index - 1]?.next !== "|"))
      recordRun(ledger, step, passed(step) ? "passed" : guilty ? "failed" : "unseen", at, call.line);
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
