import { clean } from "../text/clean.ts";
import { ERROR_LINE } from "../text/cues.ts";
import { oneLine, shorten } from "../text/shorten.ts";
import { showsFailedTest } from "./shell/verdict.ts";

/** Lines that name an error, best first. */
const CAUSES = [
  // The sandbox. Every later error only follows from it.
  /^permission denied while |^open \S+: operation not permitted$/,
  // Bun's assertion. Tests that pass may have logged errors before it.
  /^error: expect\(/,
  // A runtime's or a compiler's own label.
  /^\W{0,4}(?:[\w.]*(?:error|exception)(?: ?\[\w+\])?|fatal|panic)\b.{0,3}:|\berror(?: \w+)?:|^E {2,}\S|\bpanicked at\b|^CONFLICT /i,
  /^! \[(?:remote )?rejected\]|^unknown (?:command|flag|option)\b|^(?:pattern|package) \S+: |^ERR_PNPM_(?!RECURSIVE)|^BLOCKED\b|^HTTP [45]\d\d: |^The following paths are ignored/,
  /^\S+:\d+:\d+: \S|^(?:\S+:)?\d+(?::\d+)? +error /,
  // A test's log has places too, so one that complains goes first.
  /^\S+:\d+(?::\d+)?: .*\b(?:want|got|expected|unexpected|undefined|cannot|could not|failed|mismatch)\b/i,
  /^\S+:\d+: [^(]*\b(?:should|must|missing|error|not|no|requires|invalid)\b|^\S+_test\.go:\d+: [\w .()]+ = /i,
  /^(?!\S+_test\.go)\S+:\d+: \S/,
  /^(?:--- FAIL:|FAILED|not ok|\(fail\)|[●✗✖×]) +\S|^[1-9]\d* issues:|^\[warn\] Code style issues/,
  /^(?!(?:hint|note|help|usage|info|remote)\b)[a-z(/][\w./()-]*(?::\d+)?: .*\b(?:not|no|cannot|denied|invalid|unknown|error)\b/i,
  ERROR_LINE,
  /^could not |^no (?:go files|\w+ is (?:set|installed))|\bdid not match\b/i,
];
/** These say only that something failed. They serve when nothing says more. */
const SUMMARY =
  /^(?:npm (?:ERR!|error) (?:code|errno|path|command|Lifecycle|A complete log|workspace|location)|make.{0,9}: \*\*\*|error: (?:test failed|could not compile|aborting|script ".*" exited|failed to push some)|error Command failed|raise |throw |FAIL\s+\S+\s+(?:[\d.]+s|\[\w+ failed\])$)|ELIFECYCLE|^fatal: Could not read from remote|command finished with error|tool call failed for `\S+$|ERROR task failed/;
const NOT_A_CAUSE = new RegExp(
  [
    /^(?:Exit code:? \d+|exit status \d+|Traceback .*|FAIL|Error|\W*)$|\b0 (?:errors?|fail)|\bwarning:/,
    // A count of nothing.
    /^\W*(?:\w+ )?(?:failed|failures|errors): +0\W*$/,
    // A runner's progress.
    /^(?:[✓✔]|ok\s|\(pass\)|--- PASS|=== (?:RUN|PAUSE|CONT|NAME)|\?\s|Error Trace:|Finished in |\$ |> (?:node|sh|bash) -[ec] )/,
    // Advice, a flag in a server's answer, and an item of a Markdown list that a command printed.
    /^(?:hint:|note:|isError: |- \*\*)/,
    // A label that the line echoed.
    /^(?:---|===)(?!.*(?:fail|error)).*(?:---|===)$/,
    // Quoted source code, and the options in a usage text.
    /^(?:(?:func|def|return|if|for|const|let|var|await) .*[({=]|t\.\w+\(.*\)$|>? ?\d+ +[|│] |(?:-\w, )?--[a-z][\w-]+ (?:\w+ )? )/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "i",
);
/** The name of a task before each of its lines. A log level looks the same, and stays. */
const TASK_NAME =
  /^(?:\[(?!error|warn|fatal|info)[a-z][\w:-]*\]|[\w@/-]+:(?:build|test|lint|typecheck|check)[\w:-]*:)(?:\s+|$)/;
/** Tests that pass may log errors. Past their clean summary, a hook or a script went on to what did fail. */
const CLEAN_TESTS = /^ *(?:0 fail|(?:#|ℹ) fail 0|Tests:? +\d+ passed.*)$(?!\s+\d+ errors?$)/m;
const FAILED_TASK = /^(\[[\w:-]+\]) ERROR task failed/m;
/** What a test's helper prints of the command that failed under it. */
const CONTINUES = /^(?:Output|stderr): \S/;
const PYTHON_ERROR = /^[\w.]+(?:Error|Exception|Interrupt)\b/;

function bestLine(lines: readonly string[]): number {
  for (const cause of CAUSES) {
    const index = lines.findIndex((line) => cause.test(line));
    if (index >= 0) return index;
  }
  return -1;
}

function pastCleanTests(output: string): string {
  const end = output.search(CLEAN_TESTS);
  const rest = end < 0 ? "" : output.slice(end);
  return ERROR_LINE.test(rest) && !showsFailedTest(output.slice(0, end)) ? rest : output;
}

/** Tasks run side by side, and the others' lines say nothing of the one that failed. */
function ofFailedTask(output: string): string {
  const task = FAILED_TASK.exec(output)?.[1];
  if (!task) return output;
  const isOwn = (line: string): boolean =>
    line.startsWith(task) && !line.startsWith(`${task} $ `) && !FAILED_TASK.test(line);
  const own = output.split("\n").filter(isOwn);
  if (bestLine(own.map((line) => line.replace(TASK_NAME, ""))) >= 0) return own.join("\n");
  // A script that names no error complains first, and then lists what it means.
  return own.find((line) => /[!:]$/.test(line)) ?? output;
}

/** For an output in which no line names an error. */
function plainLine(lines: readonly string[]): string | undefined {
  // The first names the part that failed, and the rest only pass that on.
  const summary = lines.find((line) => SUMMARY.test(line));
  if (summary) return summary;
  // A program says what is wrong with its arguments before it prints its usage.
  if (/^usage:/i.test(lines[1] ?? "")) return lines[0];
  return lines.slice(lines.at(-2)?.endsWith(":") ? -2 : -1).join(" ");
}

function findCause(rawOutput: string): string {
  const all = pastCleanTests(ofFailedTask(clean(rawOutput)))
    .split("\n")
    .map((line) => line.trim().slice(0, 400).replace(TASK_NAME, ""))
    .filter((line) => !NOT_A_CAUSE.test(line));
  const lines = all.filter((line) => !SUMMARY.test(line));
  // Python names the error that ended it last.
  const raised = rawOutput.includes("Traceback (") ? lines.findLastIndex((line) => PYTHON_ERROR.test(line)) : -1;
  const index = raised < 0 ? bestLine(lines) : raised;
  const line = lines[index] ?? plainLine(all) ?? "";
  const next = index < 0 ? "" : (lines[index + 1] ?? "");
  const rest = line.endsWith(":") || CONTINUES.test(next) ? next : "";
  return shorten(oneLine(`${line} ${rest}`), 200);
}

/** The ledger and the digest ask about the same output in turn. */
let last = { rawOutput: "", cause: "" };

/** The one line of a failed call's output that best says why. */
export function causeOf(rawOutput: string): string {
  if (last.rawOutput !== rawOutput) last = { rawOutput, cause: findCause(rawOutput) };
  return last.cause;
}
