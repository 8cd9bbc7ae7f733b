import { SET_ASIDE } from "../ledger/failures.ts";
import type { Failure, Run } from "../ledger/ledger.ts";
import { inline, quoteCommand, quoteOutput } from "../text/quote.ts";
import { lineMark } from "../transcript/marks.ts";
import type { BriefingInput } from "./input.ts";

const SHOWN_SUSPECTS = 3;
const ENTERS_FOLDER = /^cd (.*?) && /;
const TASK_RUNNER = /^(?:npm|pnpm|yarn|mise|just|task|make|rake|tox|nox) /;
const JOB = /test|lint|build/;
const PICKS_PACKAGE = / (?:--filter|--workspace)[ =]/;

const times = (amount: number): string => (amount > 1 ? ` (${amount} times)` : "");

export const describeFolder = (folder: string | undefined): string => (folder ? ` (in ${inline(folder, 120)})` : "");

function describeAttempt({ what, folder, several, suspects }: Failure): string {
  if (!several) return quoteCommand(what) + describeFolder(folder);
  // Any of them may be to blame, and some may never have run.
  const [entry = "", shared] = ENTERS_FOLDER.exec(suspects[0]?.command ?? "") ?? [];
  const together = suspects.every(({ command }) => command.startsWith(entry));
  const shown = suspects
    .slice(0, SHOWN_SUSPECTS)
    .map(({ command }) => quoteCommand(command.slice(together ? entry.length : 0), 90));
  const more = suspects.length > SHOWN_SUSPECTS ? ", …" : "";
  return `A line with ${shown.join(", ")}${more}${describeFolder(together ? shared : undefined)}${what.endsWith(SET_ASIDE) ? " (changes set aside)" : ""}`;
}

/**
 * A later run that may have taken in the check that failed, though its words do not show that: a task of the same kind,
 * or the same package by name from another folder.
 */
function mayCover({ at, suspects }: Failure, runs: readonly Run[]): Run | undefined {
  const typed = suspects.at(-1)?.command.replace(ENTERS_FOLDER, "") ?? "";
  const job = JOB.exec(typed)?.[0];
  const isBroader = (command: string): boolean =>
    TASK_RUNNER.test(command) && !TASK_RUNNER.test(typed) && JOB.exec(command)?.[0] === job;
  return runs.findLast(({ at: ranAt, check, status, command }) => {
    const words = command.replace(ENTERS_FOLDER, "");
    const elsewhere = words === typed && command !== suspects.at(-1)?.command && PICKS_PACKAGE.test(words);
    return job && check && status !== "failed" && ranAt.seq > at.seq && (elsewhere || isBroader(words));
  });
}

export function describeFailure(failure: Failure, { sources, ledger }: BriefingInput): string {
  const { cause, exit, times: repeats, minor, rerun } = failure;
  const outcomes = {
    passed: "resolved: a rerun passed",
    unseen: "a rerun showed no error, but hid its exit status",
    similar: "a similar command passed later",
    named: "the tests that it named later ran clean",
    untold: "it ran again, with its outcome not shown",
  };
  const later = minor || rerun ? undefined : mayCover(failure, ledger.runs);
  const hint = later ? `, though ${quoteCommand(later.command)} ran later ${lineMark(later.at, sources)}` : "";
  // A slip is mended by another command, which cannot be told from the rest.
  const unsettled = minor ? "" : `; no passing rerun seen${hint}`;
  const since = rerun ? `; ${outcomes[rerun.status]} ${lineMark(rerun.at, sources)}` : unsettled;
  return `${describeAttempt(failure)} failed${exit ? ` with exit ${exit}` : ""}${times(repeats)}${cause ? `, output ${quoteOutput(cause, 140)}` : ""}${since}`;
}
