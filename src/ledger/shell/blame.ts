import { posix } from "node:path";
import { ERROR_LINE } from "../../text/cues.ts";
import { isOwnCall } from "../../transcript/own.ts";
import { answersWith, isCmdlet } from "./programs.ts";
import { type Step, unquoted, wordsOf } from "./steps.ts";
import { showsFailedTest, type Verdict, verdictOf } from "./verdict.ts";

export interface Blame {
  /** The steps that may have failed. */
  suspects: Step[];
  /** Whether there is one, and it is known to have run and failed. */
  certain: boolean;
  /** The line stopped before it came to them. */
  unreached?: true;
}

const CD_FAILED = /\bcd:.*no such file/i;
/** How the steps that prepare for a check complain. The check then never ran. */
const PREPARATION_FAILED =
  /^(?:mkdir|ls|cat|touch|sed): |^fatal: pathspec|(?:activate|\.env|source:.*): No such file|source:\d*:? no such file/im;
const RUNS_TESTS = /test|spec|jest|mocha|phpunit/;
/** How golangci-lint and ESLint sum up, and any sign that tests failed as well. */
const LINT_REPORT = /\b[1-9]\d* issues:|✖ [1-9]\d* problems?/;
const TEST_TROUBLE = /FAIL|\d (?:tests? )?fail/;
/** A label such as `echo "build done"`. A bare word or a rule might stand in any output. */
const ECHOES_LABEL = /^echo (["']?)((?=.*[A-Za-z])[^"'$`\\]{6,})\1$/;
const BUILDS_GO_TREE = /\bgo (?:build|vet) (?:-\S+ )*\.\/\.\.\.$/;
const DOES_NOT_COMPILE = /^vet: \S+\.go:\d|\.go:\d+:\d+: (?:undefined: |no required module)/m;
const MERGES = /^git (?:merge|rebase|cherry-pick|pull)(?: |$)/;
const LEAVES_CONFLICT = /^git (?:commit|reset|worktree remove|\S+ --abort)/;
export const STOPPED_AT_CONFLICT = /^(?:CONFLICT \(|Automatic merge failed|error: could not apply)/m;
/** `gh` ends with the same status when it could not ask. */
const GH_UNANSWERED = /^(?:HTTP [45]\d\d:|GraphQL: |error connecting to )/m;
const GO_ERROR = /^[\w./-]+\.go(?=:\d+:\d+: )/gm;

const labelOf = ({ text }: Step): string | undefined => ECHOES_LABEL.exec(text)?.[2];

export const missedFolder = (output: string): boolean => CD_FAILED.test(output.slice(0, 500));

/** A search or a comparison answers by its exit status, unless a step before it shows that it went wrong. */
export function isAnswer(deciding: readonly Step[], exit: number, output: string, verdict: Verdict): boolean {
  if (!deciding.some(({ program }) => answersWith(program, exit))) return false;
  if (deciding.some(({ program }) => program.startsWith("gh ")) && GH_UNANSWERED.test(output)) return false;
  if (deciding.every(({ kind, program }) => kind === "inspection" || answersWith(program, exit))) return true;
  return verdict === "passed" || (!verdict && !ERROR_LINE.test(output.slice(-2000)));
}

/** The steps that may have ended a line. Those before a label that it printed had passed. */
function pastLabels(deciding: Step[], output: string): Step[] {
  const labels = deciding.map(labelOf);
  const lines = labels.some(Boolean) ? output.split("\n") : [];
  const reached = labels.findLastIndex(
    (label, index) => label && labels.indexOf(label) === index && lines.includes(label),
  );
  const rest = deciding.slice(reached + 1).filter(({ program }) => !program.startsWith("echo "));
  return reached >= 0 && rest.length > 0 ? rest : deciding;
}

/** Whether the line printed a label that it could only come to by this step passing, as in `make && echo "all built"`. */
export function printedPass(steps: readonly Step[], step: Step, output: string): boolean {
  if (step.next !== "&&" || step.conditional) return false;
  const rest = steps.slice(steps.indexOf(step));
  const list = rest.slice(0, rest.findIndex(({ next }) => next !== "&&") + 1);
  const label = list.map(labelOf).find(Boolean);
  if (!label || steps.filter(({ text }) => text.includes(label)).length > 1) return false;
  return `\n${output}\n`.includes(`\n${label}\n`);
}

/** Whether the output ends with a step's complaint about one of its operands, as `ls: a: No such file` does. */
function complainsLast({ program }: Step, output: string): boolean {
  const [name, ...operands] = wordsOf(program).map(unquoted);
  const last = output.slice(-500).trimEnd().split("\n").at(-1) ?? "";
  return last.startsWith(`${name}: `) && operands.some((word) => !word.startsWith("-") && last.includes(word));
}

/** The part of the output between the labels around a step. Only joined streams keep their order. */
function partOf(steps: readonly Step[], step: Step, output: string): string {
  const labels = steps.map(labelOf);
  const index = steps.indexOf(step);
  const lines = output.split("\n");
  const lineOf = (label: string | undefined): number =>
    label && lines.indexOf(label) === lines.lastIndexOf(label) ? lines.indexOf(label) : -1;
  const [from, to] = [lineOf(labels.slice(0, index).findLast(Boolean)), lineOf(labels.slice(index).find(Boolean))];
  return step.redirects === " 2>&1" ? lines.slice(from + 1, to < 0 ? undefined : to).join("\n") : output;
}

/** The merge that stopped at a conflict, though a pipe or `|| true` hid that. One that the line gave up again was a trial. */
export function blameConflict(steps: readonly Step[], output: string): Blame | undefined {
  const merge = steps.findLast(({ program }) => MERGES.test(program));
  const goesOn = merge && steps.slice(steps.indexOf(merge)).some(({ program }) => LEAVES_CONFLICT.test(program));
  return merge && !merge.decides && !merge.conditional && !goesOn && STOPPED_AT_CONFLICT.test(output)
    ? { suspects: [merge], certain: true }
    : undefined;
}

const isBad = (verdict: Verdict): boolean => verdict === "failed" || verdict === "error";
const lints = ({ program }: Step): boolean => program.includes("lint");

/** For a line that passed. `hidden` are the checks whose exit status it did not return. */
export function blameHidden(
  steps: readonly Step[],
  hidden: Step[],
  verdict: Verdict,
  output: string,
): Blame | undefined {
  if (hidden.length === 0 || !isBad(verdict)) return undefined;
  if (hidden.length === 1) return { suspects: hidden, certain: true };
  const shown = hidden.filter((step) => isBad(verdictOf(partOf(steps, step, output))));
  const left = shown.length > 0 ? shown : hidden;
  const onlyLint = left.some(lints) && LINT_REPORT.test(output) && !TEST_TROUBLE.test(output);
  const suspects = onlyLint ? left.filter((step) => lints(step) || !RUNS_TESTS.test(step.program)) : left;
  return { suspects, certain: suspects.length === 1 };
}

/** For a line that failed. */
export function blame(
  steps: readonly Step[],
  allDeciding: Step[],
  hidden: Step[],
  verdict: Verdict,
  output: string,
): Blame {
  if (allDeciding.length > 0 && allDeciding.every(({ program }) => isCmdlet(program))) {
    const suspects = steps.filter(({ kind }) => kind === "action" || (kind === "check" && verdict !== "passed"));
    return { suspects, certain: suspects.length === 1 && !suspects[0]?.conditional };
  }
  const deciding = pastLabels(allDeciding, output);
  const checks = deciding.filter(({ kind }) => kind === "check");
  const unprepared = !verdict && deciding[0]?.kind === "inspection" && PREPARATION_FAILED.test(output.slice(0, 500));
  // Had a step of ours complained, that would have been taken out with the rest of its output.
  const consulted = !verdict && deciding.some(({ kind, text }) => kind === "inspection" && isOwnCall(text));
  if (unprepared || consulted || missedFolder(output)) return { suspects: checks, certain: false, unreached: true };
  const lookup = verdict
    ? undefined
    : deciding.find((step) => step.kind === "inspection" && complainsLast(step, output));
  if (lookup) return { suspects: [lookup], certain: true };
  const named = verdict === "failed" ? (checks.length > 0 ? checks : hidden) : [];
  const tests = checks.length > 1 ? checks.filter(({ program }) => RUNS_TESTS.test(program)) : [];
  if (tests.length > 0 && showsFailedTest(output)) return { suspects: tests, certain: false };
  if (named.length > 0) return { suspects: named, certain: named.length === 1 };
  const acting = deciding.filter(({ kind }) => kind === "action" || (kind === "check" && verdict !== "passed"));
  if (acting.length === 0 && deciding !== allDeciding) return { suspects: deciding, certain: false };
  return { suspects: acting, certain: acting.length === 1 };
}

/** When `go vet` stops at code that does not compile, any test of the same packages shows that mended. */
export function compileOf(command: string, output: string): string | undefined {
  return command.includes("go vet") && DOES_NOT_COMPILE.test(output)
    ? command.replace("go vet", "go test -c")
    : undefined;
}

/** Go names every package that does not compile, and agents go on to test just those. */
export function brokenPartOf(command: string, output: string): string | undefined {
  const files = BUILDS_GO_TREE.test(command) ? (output.match(GO_ERROR) ?? []) : [];
  const packages = [...new Set(files.map((file) => `./${posix.dirname(file)}`))];
  return packages.length > 0 && packages.length <= 10 ? command.replace(/\S+$/, packages.join(" ")) : undefined;
}
