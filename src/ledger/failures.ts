import { posix } from "node:path";
import type { At, Failure, Ledger } from "./ledger.ts";
import { append, take } from "./lists.ts";
import { familyOf, parseSteps, type Step } from "./shell.ts";

const MAX_FAILURES = 60;
/** Options that pick some of the tests. */
const FILTER = /^-+(?:run|k|t|m|p|g|grep|filter|tests?|package|testNamePattern|Dtest|changed|lf|new-from-rev)(?:=|$)/;
/** Conflicts are a stage of a merge, which ends with a commit or by giving up. */
const CONFLICT = /^(?:CONFLICT |Automatic merge failed|error: could not apply)/;
const ENDS_MERGE = /^git (?:commit\b|\S+ --(?:continue|abort))/;

/** `since` is the line of the call. A long command may tell of one failure in several results. */
export function recordFailure(ledger: Ledger, failure: Omit<Failure, "times">, since: number): void {
  const earlier = take(ledger.failures, ({ what }) => what === failure.what);
  const sameRun = earlier?.at.file === failure.at.file && earlier.at.line > since;
  const cause = (sameRun && earlier.cause) || failure.cause;
  const times = (earlier?.times ?? 0) + (sameRun ? 0 : 1);
  append(ledger.failures, { ...failure, cause, times }, MAX_FAILURES, ({ minor, rerun }) => minor || !!rerun);
  ledger.turn.failed = !failure.minor;
}

interface Scope {
  targets: string[];
  /** Names by which tests were picked. */
  filters: string[];
  /** Variables and options that may be what turns the failing test on. */
  switches: string[];
}

function scopeOf({ program, folder, text }: Step): Scope {
  const words = program.slice(familyOf(program).length).split(" ").filter(Boolean);
  const isPath = (word: string): boolean => /^[\w.][^=]*[/.]|^\.$/.test(word);
  const paths = words.filter(isPath);
  const picks = words.filter((word, index) => {
    const before = words[index - 1] ?? "";
    if (word.startsWith("-")) return FILTER.test(word) && /=|changed|lf/.test(word);
    return word.includes("::") || (!isPath(word) && (FILTER.test(before) || !/^-+\w/.test(before)));
  });
  return {
    targets: (paths.length > 0 ? paths : ["."]).map((path) =>
      posix.join("/", folder, path.replace(/\.\.\.$|::.*/, ""), "/"),
    ),
    filters: picks.flatMap((word) => word.replace(/^.*(?:=|::)/, "").match(/\w+/g) ?? []),
    switches: text.match(/\b[A-Z_\d]+=(?:1|true)\b|(?<= )--?(?:tags|features|race|ignored)\b(?:=\S+)?/g) ?? [],
  };
}

const scopes = new WeakMap<Step, Scope>();

/** Whether a check that passed took in what an earlier one of its family ran. A part says nothing for the whole. */
function covers(passed: Step, failed: Step): boolean {
  const [now, then] = [passed, failed].map((step) => {
    const scope = scopes.get(step) ?? scopeOf(step);
    scopes.set(step, scope);
    return scope;
  }) as [Scope, Scope];
  return (
    then.targets.every((target) => now.targets.some((wider) => target.startsWith(wider))) &&
    (now.filters.length === 0 || then.filters.some((name) => now.filters.some((wider) => name.includes(wider)))) &&
    then.switches.every((name) => now.switches.includes(name))
  );
}

function isAlike(passed: Step, suspect: string): boolean {
  const failed = parseSteps(suspect).at(-1);
  if (!failed || familyOf(failed.program) !== familyOf(passed.program)) return false;
  if (passed.kind === "check") return covers(passed, failed);
  // A program such as `python3` or `curl` does something else with each first operand.
  return passed.program.split(" ", 2).join() === failed.program.split(" ", 2).join();
}

/** Tells earlier failures of a step that ran again. `command` is the step with its folder. */
export function recordRerun(ledger: Ledger, step: Step, command: string, status: "passed" | "unseen", at: At): void {
  if (status === "passed" && ENDS_MERGE.test(step.program))
    ledger.failures = ledger.failures.filter(({ cause }) => !CONFLICT.test(cause));
  const kin = status === "passed" && step.kind !== "inspection" ? familyOf(step.program).split(" ").at(-1) : undefined;
  // A script on standard input is another script each time.
  const repeatable = !command.includes("<<");
  for (const failure of ledger.failures) {
    // A line that only looked around cannot mend one that acted.
    if (failure.rerun?.status === "passed" || (step.kind === "inspection" && !failure.minor)) continue;
    // Of `a && b`, b passing suggests that both are mended, while a passing says nothing of b.
    const last = failure.suspects.at(-1) ?? "";
    if (repeatable && failure.suspects.includes(command)) {
      if (status === "passed") failure.suspects = failure.suspects.filter((suspect) => suspect !== command);
      if (failure.suspects.length === 0) failure.rerun = { at, status };
      else if (last === command) failure.rerun = { at, status: status === "passed" ? "similar" : status };
    } else if (kin && !failure.rerun && !failure.minor && last.includes(kin) && isAlike(step, last)) {
      failure.rerun = { at, status: "similar" };
      // Its own last result is still a failure, but no longer the state of the work.
      take(ledger.runs, (run) => run.status === "failed" && run.command === last);
    }
  }
}

/** An edit that missed leaves nothing to learn once the file has been changed after all. */
export function forgetMissedEdits(ledger: Ledger, path: string): void {
  const missed = ({ minor, suspects }: Failure): boolean =>
    minor && suspects.some((suspect) => path === suspect || path.endsWith(`/${suspect}`));
  if (ledger.failures.some(missed)) ledger.failures = ledger.failures.filter((failure) => !missed(failure));
}
