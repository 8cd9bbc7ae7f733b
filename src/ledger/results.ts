import { clean } from "../text/clean.ts";
import { oneLine, shorten } from "../text/shorten.ts";
import type { Event } from "../transcript/event.ts";
import { causeOf, showsFailure } from "./cause.ts";
import type { At, Failure, Ledger, RunStatus } from "./ledger.ts";
import { append, take } from "./lists.ts";
import { answersWithOne, decidesExit, family, isCheck, isInspection, parseSteps, type Step } from "./shell.ts";

type Result = Extract<Event, { kind: "result" }>;

const MAX_RUNS = 150;
const MAX_FAILURES = 60;
/** A longer command is a script written for the moment, and could only be shown cut. */
const MAX_RUN_CHARS = 260;

/** What a command made that has a name of its own, by the program that reports it. */
const ARTIFACTS = [
  {
    program: /^git (?:-\S+ \S+ )*(?:commit|cherry-pick|revert)\b/,
    output: /^\[\S+(?: \(root-commit\))? [0-9a-f]{7,}\] .*/m,
    label: "commit",
  },
  { program: /^(?:gh|glab) (?:pr|mr|issue|release) create\b/, output: /^https:\/\/\S+\/[\w.]+$/m, label: "opened" },
];
const TMUX_TARGET = /^tmux .*?\s-[a-zA-Z]*[ts] ?["']?([^\s"']+)/;

function recordFailure(ledger: Ledger, failure: Omit<Failure, "times">): void {
  const earlier = take(ledger.failures, ({ what }) => what === failure.what);
  append(
    ledger.failures,
    { ...failure, times: (earlier?.times ?? 0) + 1 },
    MAX_FAILURES,
    ({ minor, rerun }) => minor || rerun !== undefined,
  );
  ledger.turn.failed = !failure.minor;
}

function recordRerun(ledger: Ledger, step: Step, status: "passed" | "unseen", at: At): void {
  let kin: string | undefined;
  for (const failure of ledger.failures) {
    if (failure.rerun?.status === "passed") continue;
    if (failure.suspects.includes(step.text)) {
      if (status === "passed") failure.suspects = failure.suspects.filter((suspect) => suspect !== step.text);
      failure.rerun = { at, status: status === "passed" && failure.suspects.length > 0 ? "similar" : status };
    } else if (status === "passed" && !failure.rerun && !failure.minor) {
      kin ??= family(step.text);
      if (failure.suspects.some((suspect) => suspect.includes(kin as string)))
        failure.rerun = { at, status: "similar" };
    }
  }
}

function recordRun(ledger: Ledger, step: Step, status: RunStatus, at: At): void {
  if (step.text.length > MAX_RUN_CHARS || step.text.includes("<<")) return;
  const times = (take(ledger.runs, ({ command }) => command === step.text)?.times ?? 0) + 1;
  append(
    ledger.runs,
    { at, command: step.text, check: isCheck(step), status, times },
    MAX_RUNS,
    (run) => run.times === 1 && !run.check,
  );
}

function recordNames(ledger: Ledger, { program }: Step, rawOutput: string, at: At): void {
  const pane = TMUX_TARGET.exec(program)?.[1];
  if (pane) {
    take(ledger.panes, ({ text }) => text === pane);
    if (!/^tmux .*\bkill-/.test(program)) append(ledger.panes, { at, text: shorten(pane, 80) }, 20);
  }
  const artifact = ARTIFACTS.find((kind) => kind.program.test(program));
  const made = artifact?.output.exec(clean(rawOutput))?.[0];
  const text = made && `${artifact?.label} ${shorten(made, 140)}`;
  if (text && ledger.artifacts.at(-1)?.text !== text) append(ledger.artifacts, { at, text }, 40);
}

/** Exit 1 from a search or a comparison is its answer. */
function isAnswer(steps: readonly Step[], { exit, rawOutput }: Result): boolean {
  const deciding = steps.filter((_, index) => decidesExit(steps, index));
  if (exit !== 1 || !deciding.some(answersWithOne)) return false;
  const others = deciding.filter((step) => !isInspection(step) && !answersWithOne(step));
  return others.length === 0 || (!showsFailure(rawOutput) && rawOutput.replace(/^Exit code 1/, "").trim() === "");
}

function foldShell(ledger: Ledger, result: Result, at: At): void {
  const { call, outcome, rawOutput } = result;
  const steps = parseSteps(call.subject);
  const failed = outcome === "failed" && !isAnswer(steps, result);
  const actions = steps.filter(
    (step, index) => steps[index - 1]?.next !== "|" && (isCheck(step) || !isInspection(step)),
  );
  const checks = actions.filter(isCheck);
  const deciding = actions.filter((step) => decidesExit(steps, steps.indexOf(step)));
  const hiddenChecks = checks.filter((step) => outcome === "unknown" || !deciding.includes(step));
  const failedUnseen = hiddenChecks.length > 0 && showsFailure(rawOutput);
  const decidingChecks = deciding.filter(isCheck);
  const blamed = failedUnseen ? hiddenChecks : !failed ? [] : decidingChecks.length > 0 ? decidingChecks : deciding;

  for (const step of actions) {
    const passed = outcome === "ok" && deciding.includes(step);
    // Of several commands in a line that failed, none is known to be the one.
    const status = passed ? "passed" : blamed.length === 1 && blamed[0] === step ? "failed" : "unseen";
    recordRun(ledger, step, status, at);
    if (passed || (!failed && !failedUnseen && outcome === "ok"))
      recordRerun(ledger, step, passed ? "passed" : "unseen", at);
    recordNames(ledger, step, rawOutput, at);
  }
  const what = oneLine(call.subject).replace(/^cd \S+ && /, "");
  // A failure that no one step could be blamed for is settled by the same line passing.
  const sameLine =
    outcome === "ok" && !failedUnseen ? ledger.failures.find(({ suspects }) => suspects[0] === what) : undefined;
  if (sameLine) sameLine.rerun = { at, status: "passed" };
  if (!failed && !failedUnseen) return;
  recordFailure(ledger, {
    at,
    what: shorten(what, 160),
    cause: causeOf(rawOutput),
    ...(failed && result.exit !== undefined ? { exit: result.exit } : {}),
    minor: actions.length === 0 && !showsFailure(rawOutput),
    suspects: (blamed.length > 0 ? blamed.map(({ text }) => text) : [what]).map((text) => text.slice(0, 2000)),
  });
}

export function foldResult(ledger: Ledger, result: Result, at: At): void {
  const { call, outcome } = result;
  const what = (): string => shorten(oneLine(`${call.name} ${call.subject}`), 160);
  if (outcome === "refused") {
    append(ledger.refusals, { at, text: what() }, 30);
    ledger.turn.interrupted = true;
  } else if (call.tool === "shell") foldShell(ledger, result, at);
  else if (outcome === "failed") {
    recordFailure(ledger, {
      at,
      what: what(),
      cause: causeOf(result.rawOutput),
      minor: call.tool !== "other",
      suspects: [],
    });
  } else if (outcome === "ok" && ledger.failures.length > 0) {
    // A tool that was called again and worked leaves nothing to learn.
    const retried = what();
    take(ledger.failures, (failure) => failure.what === retried);
  }
}
