import { stripVTControlCharacters } from "node:util";
import { hasTimeout } from "./programs.ts";
import { parseSteps, pipelineFrom, type Step } from "./steps.ts";

/** What an output says of a check. `error` is one that any program might have printed. */
export type Verdict = "failed" | "passed" | "error" | undefined;

/** A line that begins in one of these ways, past the name of a task or a container. */
const opening = (patterns: readonly RegExp[]): RegExp =>
  new RegExp(
    String.raw`^(?:\[[\w:-]+\]|[\w@/-]+:[a-z][\w:-]*: )?[ \t\u2009]*(?=\S)(?:${patterns.map(({ source }) => source).join("|")})`,
    "m",
  );

/** What only a test runner prints, and only when it fails. */
const FAILED_TEST = opening([
  /(?:--- )?FAIL(?:ED)?\b(?!: )|--- FAIL:|not ok\b|(?:#|ℹ) fail [1-9]|[1-9]\d* fail(?:ing)?$|test result: FAILED/,
  // dotnet, PHPUnit, Surefire and Xcode.
  /Failed! |Test Run Failed|(?:FAILURES|ERRORS)!|Test(?:s|s run| summary): .*\b(?:Failures|Errors|[Ff]ailed): [1-9]|\*\* TEST FAILED/,
]);
/** The same of compilers, linters and the tools that run them. */
const FAILED_TOOL = opening([
  /FAIL(?:ED|URE)?:|panic:|error\[\w+\]:|error: (?:could not compile|test failed)|\S+\.(?:go:\d+:\d+: |py:\d+:\d+: [A-Z]+\d)|Failed to compile|error during build/,
  /(?:\[\w+\] |\*\* )?(?:BUILD|Build) FAIL|g?make.{0,9}: \*\*\*|ninja: build stopped|CMake Error|[1-9]\d* Error\(s\)/,
  /ERROR(?: task failed|: failed to (?:solve|build)|:? +run failed)|ELIFECYCLE|ERR_PNPM_|error Command failed|NX +Running target.* failed/,
  /npm (?:ERR!|error) Lifecycle script|(?:Jest|ERROR): .*[Cc]overage.* not (?:met|meet)/,
  // Ruff and RuboCop also count what they have mended.
  /Found [1-9]\d* errors?\b(?!.* 0 remaining)|\d+ files? inspected, [1-9]\d* offenses? detected(?!.* corrected)/,
  /[1-9]\d* files? would be reformatted|\[warn\] Code style issues found|[1-9]\d* issues:|Summary: [1-9]\d* error|\S+\.mdx?:[\d:]+ error MD\d/,
]);
/** Counts and compilers' codes, which may stand anywhere but in the name of a test that passed. */
const FAILED_WITHIN =
  /^(?![ \t]*(?:[✓✔+]|ok\b)).{0,60}?(?<![\w.:#-])[1-9]\d* (?:tests? )?(?:failed|failing|failures?|errors?)(?:$|[,;.)]| in \d| \|| out of| \(\d+ assert)|\berror (?:TS|CS|FS|MSB|NU)\d+|:\d+: error:|\.{4}Failed$/m;
/** A test that passes may log these too. */
const ERROR_REPORT = /^(?:error:|Traceback \(|npm (?:ERR!|error)|.*: command not found$|.{0,80}: No module named )/m;
const TROUBLE = /^\W*(?:npm )?(?:error|fatal|ERR!)\b|Segmentation fault|\b(?:Killed|Aborted)$|command not found/im;
const PASSED_CHECK = opening([
  /ok\s|OK\b|PASS\b|test result: ok|(?:#|ℹ) fail 0|0 fail$|Passed! |Test Run Successful|100% tests passed|\[SUCCESS\] /,
  /(?:\[\w+\] )?BUILD SUCCESS|Build succeeded|\*\* \w+ SUCCEEDED|Finished .* target\(s\)|✓ (?:built in|Compiled successfully)/,
  /Tasks: +(?<done>[1-9]\d*) successful, \k<done> total|All checks passed|All matched files use Prettier|Success: no issues|\[OK\] No errors|0 issues\.|\d+ files? inspected, no offenses/,
]);
const PASSED_WITHIN = /\b[1-9]\d* (?:tests? )?(?:passed|passing)\b|\b0 failures\b/;
/** Runners give their verdict last, and compilers stop soon after their first errors. */
const VERDICT_CHARS = 6000;

/** What an action prints once it has done its work. */
const RECEIPTS: [program: RegExp, receipt: RegExp][] = [
  [/^git commit\b/, /^\[\S+(?: \(root-commit\))? [0-9a-f]{7,}\] |^ \d+ files? changed/m],
  [/^git push\b/, /^ *(?:\+ )?[0-9a-f]{7,}\.{2,3}[0-9a-f]{7,} +\S+ -> |^ \* \[new branch\]/m],
];

/** Filters that let a failing run's verdict through. */
const KEEPS_VERDICT =
  /^(?:tail|tee|cat|Select-Object -Last|(?:e?grep|rg|Select-String(?! .*-NotMatch)(?: -Pattern)?) (?:-\w*v(?!.*(?:fail|error))|(?!-\w*[vcq]).*(?:fail|error)))/i;
/** These let no blank line through. */
const PICKS_LINES = /^(?:e?grep|rg|Select-String) (?!(?:.* )?-(?:\w*[vAB]|C|NotMatch))/;
const PRINTS_LOG =
  /^(?:cat|tail|head|e?grep|rg) .*(?:\blog|\.out(?:put)?)\b|^(?:docker|kubectl) .*\blogs\b|^gh run view\b/;
const CAPTURE = /^\w+="?\$\((.*)\)"?$/;
const NO_PACKAGES = /^go: warning: "(.+)" matched no packages/m;
const NO_TESTS = "[no tests to run]";
const NO_TEST_FILES = "did not match any test files";
const RAN_PACKAGE = /^(?:ok\s(?!.*\[no tests to run\])|FAIL)/m;
const HEAD_LINES = /^(?:head|Select-Object)(?: -(?:n ?|First )?(\d+))?$/;

function ending(rawOutput: string): string {
  const end = rawOutput.slice(-VERDICT_CHARS);
  return end.includes("\u001b") ? stripVTControlCharacters(end) : end;
}

export const showsFailedTest = (rawOutput: string): boolean => FAILED_TEST.test(ending(rawOutput));

export function verdictOf(rawOutput: string): Verdict {
  const end = ending(rawOutput);
  if (FAILED_TEST.test(end) || FAILED_TOOL.test(end) || FAILED_WITHIN.test(end)) return "failed";
  if (PASSED_CHECK.test(end) || PASSED_WITHIN.test(end)) return "passed";
  return ERROR_REPORT.test(end) ? "error" : undefined;
}

/** Other commands print the same lines, so a receipt counts only where no other step could have. */
export function showsReceipt(steps: readonly Step[], step: Step, rawOutput: string): boolean {
  const receipt = RECEIPTS.find(([program]) => program.test(step.program))?.[1];
  if (!receipt || steps.some((other) => other !== step && /^git (?!add\b|status\b)/.test(other.program))) return false;
  return receipt.test(rawOutput) && !/^ *! \[/m.test(rawOutput);
}

/** The file that a check's output went to, if any. */
function logOf(steps: readonly Step[], check: Step): string | undefined {
  const { redirects, program } = pipelineFrom(steps, check).at(-1) ?? check;
  return (/(?<!2)>>? ?["']?([^&>\s"']+)/.exec(redirects) ?? /^tee (?:-a )?["']?([^\s"']+)/.exec(program))?.[1];
}

/** A check whose output the line keeps in a variable, to print as it likes. */
function capturesCheck({ text }: Step): boolean {
  const inner = CAPTURE.exec(text)?.[1];
  return !!inner && parseSteps(inner).some(({ kind }) => kind === "check");
}

/** Whether the line also printed the log of some other run, whose verdict could pass for that of its own checks. */
export function printsOtherLog(steps: readonly Step[], checks: readonly Step[]): boolean {
  const isOwn = (program: string): boolean => checks.some((check) => program.includes(logOf(steps, check) ?? "\0"));
  return steps.some(
    (step, index) =>
      capturesCheck(step) || (steps[index - 1]?.next !== "|" && PRINTS_LOG.test(step.program) && !isOwn(step.program)),
  );
}

/** Whether a check that hid its exit status would have shown a failure in this output, had there been one. */
export function wouldShowFailure(steps: readonly Step[], check: Step, rawOutput: string): boolean {
  const [, ...filters] = pipelineFrom(steps, check);
  const keepsVerdict = ({ program }: Step): boolean => {
    const head = HEAD_LINES.exec(program);
    // A search that lets nothing through may have been given the wrong words.
    if (!head) return KEEPS_VERDICT.test(program) && !(PICKS_LINES.test(program) && isSilent(rawOutput));
    const [lines, limit] = [rawOutput.trim().split("\n").length, Number(head[1] ?? 10)];
    // Hosts trim the blank lines that `head` counted, so only an output well short of its limit is known to be whole.
    return PICKS_LINES.test(filters[0]?.program ?? "") ? lines < limit : 2 * lines <= limit;
  };
  const last = filters.at(-1) ?? check;
  if (check.conditional || last.next === "&" || !filters.every(keepsVerdict)) return false;
  const log = last.redirects && logOf(steps, check);
  return !log || steps.some((step) => step.program.includes(log) && keepsVerdict(step));
}

/** Of a check that looked clean: an error may stand beside its pass, and its silence may have another reason. */
export function leavesDoubt({ text, redirects }: Step, rawOutput: string): boolean {
  if (isSilent(rawOutput)) return redirects.includes("/dev/null") || hasTimeout(text);
  return TROUBLE.test(ending(rawOutput));
}

/** Go exits with 0 when a pattern names nothing to check, or a filter no test. Bun does not, but a pipe may hide that. */
export function checkedNothing({ program, decides }: Step, rawOutput: string): boolean {
  if (!decides && program.startsWith("bun test ") && rawOutput.slice(0, 500).includes(NO_TEST_FILES)) return true;
  if (program.startsWith("go test ") && rawOutput.trimEnd().endsWith(NO_TESTS) && !RAN_PACKAGE.test(rawOutput))
    return true;
  const pattern = program.startsWith("go ") && NO_PACKAGES.exec(rawOutput.slice(0, 500))?.[1];
  return !!pattern && `${program} `.includes(` ${pattern} `);
}

/** Many compilers and linters pass in silence. */
export const isSilent = (rawOutput: string): boolean => !/\S/.test(rawOutput);
