import { clean } from "../text/clean.ts";
import { ERROR_LINE } from "../text/cues.ts";
import { oneLine, shorten } from "../text/shorten.ts";

/** Lines that name an error, best first. A count or a banner says only that there was one. */
const CAUSES = [
  /^\W{0,4}(?:\w*(?:error|exception)(?:\[\w+\])?|fatal|panic)\b.{0,3}:|\berror(?: \w+)?:|^E {2,}\S|^\S+:\d+(?::\d+)?: \S/i,
  ERROR_LINE,
];
const NOT_A_CAUSE =
  /^(?:Exit code \d+|Traceback .*|Script (?:failed|error:)|FAIL|\W*)$|\b0 (?:errors?|fail)|\bwarning:/i;

/** What test runners, compilers and linters print only when they fail. */
const FAILED_CHECK =
  /^\W{0,6}(?:FAIL(?:ED|URE)?\b|not ok\b|panic:|error(?:\[\w+\])?:|Traceback \(|npm (?:ERR!|error)|BUILD FAIL|make.{0,9}: \*\*\*)|\b[1-9]\d* (?:tests? )?(?:failed|failing|failures?|errors?)\b|\berror TS\d+|\bERROR task failed/m;

export function showsFailure(rawOutput: string): boolean {
  return FAILED_CHECK.test(rawOutput);
}

/** The one line of a failed call's output that best says why. */
export function causeOf(rawOutput: string): string {
  const lines = clean(rawOutput)
    .replace(/<\/?tool_use_error>/g, "")
    .split("\n")
    .map((line) => line.trim().slice(0, 400))
    .filter((line) => !NOT_A_CAUSE.test(line));
  for (const cause of CAUSES) {
    const line = lines.find((candidate) => cause.test(candidate));
    if (line) return shorten(oneLine(line), 200);
  }
  return shorten(oneLine(lines.at(-1) ?? ""), 200);
}
