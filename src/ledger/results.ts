import { posix } from "node:path";
import { clean } from "../text/clean.ts";
import { ERROR_LINE } from "../text/cues.ts";
import { oneLine, shorten } from "../text/shorten.ts";
import type { Event } from "../transcript/event.ts";
import { causeOf, verdictOf } from "./cause.ts";
import { recordFailure, recordRerun } from "./failures.ts";
import type { At, Ledger, RunStatus } from "./ledger.ts";
import { append, take } from "./lists.ts";
import { answersWithOne } from "./programs.ts";
import { echoedExit, familyOf, parseSteps, type Step } from "./shell.ts";
import { foldWrites } from "./writes.ts";

type Result = Extract<Event, { kind: "result" }>;

const MAX_RUNS = 150;
const MAX_WHAT_CHARS = 160;
/** A longer command is a script written for the moment, and could only be shown cut. */
const MAX_RUN_CHARS = 260;

/** What a command made that has a name of its own, by the program that reports it. */
const ARTIFACTS = [
  {
    program: /^git (?:commit|cherry-pick|revert)\b/,
    output: /^\[\S+(?: \(root-commit\))? [0-9a-f]{7,}\] .*/m,
    label: "commit",
  },
  { program: /^(?:gh|glab) (?:pr|mr|issue|release) create\b/, output: /^https:\/\/\S+\/[\w.]+$/m, label: "opened" },
];
const TMUX_TARGET = /^tmux .*?\s-[a-zA-Z]*[ts] ?["']?([^\s"']+)/;

/** Tools that only look around or keep the host's books. Their failures are slips. */
const MINOR_TOOL =
  /^(?:Grep|Glob|LS|ToolSearch|Task(?:Stop|Output|Get|Update)|Kill\w+|BashOutput|exec|view_image|tool)$/;
/** A scratch copy of the project, or a folder that only the shell knows. */
const PASSING_FOLDER = /\$|^(?:\/private)?\/(?:tmp|var\/folders)\//;
/** Steps that only set the scene for others. */
const SETTING = /^(?:cd|echo|export|set|source|sleep|true|\.)(?: |$)|^\w+=/;

/** A step as it could be run again from the project's folder. `npm test` is another command in another package. */
function commandOf({ session }: Ledger, { folder, text }: Step): string {
  if (!folder) return text.slice(0, 2000);
  const inProject = `${folder}/`.replace(`${session.cwd}/`, "./");
  const path = PASSING_FOLDER.test(inProject) ? "." : posix.normalize(inProject).slice(0, -1);
  const isProject = path === "." || (path.startsWith("~/") && session.cwd.endsWith(path.slice(1)));
  const placed = isProject ? text : `cd ${path.includes(" ") ? `"${path}"` : path} && ${text}`;
  return placed.slice(0, 2000);
}

function recordRun(ledger: Ledger, step: Step, status: RunStatus, at: At, since: number): void {
  if (step.text.length > MAX_RUN_CHARS || step.text.includes("<<")) return;
  const command = commandOf(ledger, step);
  const earlier = take(ledger.runs, (run) => run.command === command);
  const sameRun = earlier?.at.file === at.file && earlier.at.line > since;
  const times = (earlier?.times ?? 0) + (sameRun ? 0 : 1);
  const run = { at, command, check: step.kind === "check", status, times };
  append(ledger.runs, run, MAX_RUNS, (other) => other.times === 1 && !other.check);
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

type Verdict = ReturnType<typeof verdictOf>;

/** Exit 1 from a search or a comparison is its answer, unless a step before it shows that it went wrong. */
function isAnswer(deciding: readonly Step[], { exit, rawOutput }: Result, verdict: Verdict): boolean {
  if (exit !== 1 || !deciding.some(({ program }) => answersWithOne(program))) return false;
  if (deciding.every(({ kind, program }) => kind === "inspection" || answersWithOne(program))) return true;
  return verdict === "passed" || (!verdict && !ERROR_LINE.test(rawOutput.slice(-2000)));
}

interface Blame {
  /** The steps that may have failed. */
  suspects: Step[];
  /** Whether there is one, and it is known to have run and failed. */
  certain: boolean;
}

/** `hidden` are the checks whose exit status the line did not return. */
function blame(deciding: Step[], hidden: Step[], failed: boolean, verdict: Verdict, output: string): Blame | undefined {
  const checks = deciding.filter(({ kind }) => kind === "check");
  if (!failed) {
    const shown = hidden.length > 0 && (verdict === "failed" || verdict === "error");
    return shown ? { suspects: hidden, certain: hidden.length === 1 } : undefined;
  }
  if (/\bcd:.*no such file/i.test(output.slice(0, 500))) return { suspects: checks, certain: false };
  const named = verdict === "failed" ? (checks.length > 0 ? checks : hidden) : [];
  if (named.length > 0) return { suspects: named, certain: named.length === 1 };
  const acting = deciding.filter(({ kind }) => kind === "action" || (kind === "check" && verdict !== "passed"));
  return { suspects: acting, certain: acting.length === 1 };
}

/** An agent that runs a check again has stopped waiting for the earlier run, whose end may never be recorded. */
function lapseAbandoned({ workers }: Ledger, checks: readonly Step[], since: number): void {
  for (const worker of checks.length > 0 ? workers : []) {
    if (!worker.lapses || worker.status !== "running" || worker.at.line > since) continue;
    if (checks.some(({ program }) => worker.label.includes(familyOf(program)))) worker.status = "unknown";
  }
}

function foldShell(ledger: Ledger, result: Result, at: At): void {
  const { call, outcome, exit, rawOutput } = result;
  const steps = parseSteps(call.subject);
  const checks = steps.filter(({ kind }) => kind === "check");
  const deciding = outcome === "unknown" ? [] : steps.filter(({ decides }) => decides);
  const echoed = new Map(checks.map((step) => [step, echoedExit(steps, step, rawOutput)]));
  const hidden = checks.filter((step) => !deciding.includes(step) && echoed.get(step) === undefined);
  const verdict = outcome === "failed" || hidden.length > 0 ? verdictOf(rawOutput) : undefined;
  const failed = outcome === "failed" && !isAnswer(deciding, result, verdict);
  const confessed = checks.filter((step) => echoed.get(step));
  const blamed =
    confessed.length > 0 ? { suspects: confessed, certain: true } : blame(deciding, hidden, failed, verdict, rawOutput);
  // Where the output was not recorded, or may not be complete, only a runner's own word counts as a clean run.
  const looksClean = !blamed && (exit !== undefined || verdict === "passed");

  // Most commands only look around, and that can settle nothing but a slip.
  const openSlip = ledger.failures.some(({ minor, rerun }) => minor && !rerun);

  steps.forEach((step, index) => {
    const passed = (outcome === "ok" && step.decides) || echoed.get(step) === 0;
    const settles = passed && (step.kind !== "inspection" || (openSlip && !SETTING.test(step.program)));
    if (settles || (looksClean && step.kind === "check"))
      recordRerun(ledger, step, commandOf(ledger, step), passed ? "passed" : "unseen", at);
    if (outcome === "ok" && !step.conditional && (passed || !blamed)) foldWrites(ledger, step, at);
    if (step.kind === "inspection") return;
    recordNames(ledger, step, rawOutput, at);
    const guilty = blamed?.certain && blamed.suspects.includes(step);
    const ranByItself = !failed && !step.conditional && steps[index - 1]?.next !== "|";
    if (step.kind === "check" || guilty || ranByItself)
      recordRun(ledger, step, passed ? "passed" : guilty ? "failed" : "unseen", at, call.line);
  });

  if (exit !== undefined) lapseAbandoned(ledger, checks, call.line);

  const line = call.subject.slice(0, 2000);
  if (!blamed) {
    // A failure that no step could be blamed for is settled by the same line passing.
    for (const failure of outcome === "ok" ? ledger.failures : [])
      if (!failure.rerun && failure.suspects[0] === line) failure.rerun = { at, status: "passed" };
    return;
  }
  // The end of a pipeline, such as `head`, does not stand for the line. A lone command does.
  const lone = steps.filter(({ program }) => !SETTING.test(program));
  const suspects = blamed.suspects.length === 0 && lone.length === 1 ? lone : blamed.suspects;
  const commands = [...new Set(suspects.map((step) => commandOf(ledger, step)))];
  const typed = oneLine(line).replace(`cd ${ledger.session.cwd} && `, "");
  // A long line would be cut before the check that failed.
  const byChecks = typed.length > MAX_WHAT_CHARS && suspects[0]?.kind === "check";
  const failure = {
    at,
    what: shorten(byChecks ? commands.join("; ") : typed, MAX_WHAT_CHARS),
    cause: causeOf(rawOutput),
    ...(failed && exit !== undefined ? { exit } : {}),
    minor: (suspects.length > 0 ? suspects : steps).every(({ kind }) => kind === "inspection"),
    suspects: commands.length > 0 ? commands : [line],
  };
  recordFailure(ledger, failure, call.line);
}

export function foldResult(ledger: Ledger, result: Result, at: At): void {
  const { call, outcome } = result;
  const what = (): string => shorten(oneLine(`${call.name} ${call.subject.slice(0, 400)}`), MAX_WHAT_CHARS);
  if (outcome === "refused") {
    append(ledger.refusals, { at, text: what() }, 30);
    ledger.turn.interrupted = true;
  } else if (call.tool === "shell") foldShell(ledger, result, at);
  else if (outcome === "failed") {
    const minor = call.tool !== "other" || MINOR_TOOL.test(call.name);
    // A later edit names one of the files, and a later command the one that the host would not run.
    const suspects = call.tool === "edit" ? call.subject.split(", ", 20) : [call.subject.slice(0, MAX_RUN_CHARS)];
    recordFailure(ledger, { at, what: what(), cause: causeOf(result.rawOutput), minor, suspects }, call.line);
  } else if (outcome === "ok" && ledger.failures.some((failure) => failure.what.startsWith(call.name))) {
    // A tool that was called again and worked leaves nothing to learn.
    const retried = what();
    take(ledger.failures, (failure) => failure.what === retried);
  }
}
