import { clean } from "../text/clean.ts";
import { ERROR_LINE } from "../text/cues.ts";
import { oneLine, shorten } from "../text/shorten.ts";

/** Lines that name an error, best first. */
const CAUSES = [
  // A runtime's or a compiler's own label.
  /^\W{0,4}(?:[\w.]*(?:error|exception)(?: ?\[\w+\])?|fatal|panic)\b.{0,3}:|\berror(?: \w+)?:|^E {2,}\S|\bpanicked at\b|^CONFLICT /i,
  // A test's log has places too, so one that complains goes first.
  /^\S+:\d+(?::\d+)?: .*\b(?:want|got|expected|unexpected|should|must|undefined|cannot|failed|missing)\b/i,
  /^\S+:\d+:\d+: \S|^\d+:\d+ +error /,
  /^\S+:\d+: \S/,
  /^(?:--- FAIL:|FAILED|not ok|[●✗✖×]) +\S/,
  /^(?!(?:hint|note|help|usage|info|remote)\b)[a-z(/][\w./()-]*(?::\d+)?: .*\b(?:not|no|cannot|denied|invalid|unknown|error)\b/i,
  ERROR_LINE,
];
/** These say only that something failed. They serve when nothing says more. */
const SUMMARY =
  /^(?:npm (?:ERR!|error) (?:code|errno|path|command|Lifecycle|A complete log|workspace|location)|make.{0,9}: \*\*\*|error: (?:test failed|could not compile|aborting)|error Command failed|raise |throw )|ELIFECYCLE|ERROR task failed/;
const NOT_A_CAUSE =
  /^(?:Exit code \d+|Traceback .*|Script (?:failed|error:)|FAIL|Error|\W*)$|\b0 (?:errors?|fail)|\bwarning:|^(?:[✓✔]|ok |--- PASS)/i;
const PYTHON_ERROR = /^[\w.]+(?:Error|Exception|Interrupt)\b/;

function bestLine(lines: readonly string[]): number {
  for (const cause of CAUSES) {
    const index = lines.findIndex((line) => cause.test(line));
    if (index >= 0) return index;
  }
  return -1;
}

/** The one line of a failed call's output that best says why. */
export function causeOf(rawOutput: string): string {
  const all = clean(rawOutput)
    .replace(/<\/?tool_use_error>/g, "")
    .split("\n")
    .map((line) => line.trim().slice(0, 400))
    .filter((line) => !NOT_A_CAUSE.test(line));
  const lines = all.filter((line) => !SUMMARY.test(line));
  // Python names the error that ended it last.
  const raised = rawOutput.includes("Traceback (") ? lines.findLastIndex((line) => PYTHON_ERROR.test(line)) : -1;
  const index = raised < 0 ? bestLine(lines) : raised;
  const line = lines[index] ?? all.at(-1) ?? "";
  const rest = index >= 0 && line.endsWith(":") ? (lines[index + 1] ?? "") : "";
  return shorten(oneLine(`${line} ${rest}`), 200);
}
