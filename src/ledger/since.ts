import { followsSoon } from "./failures.ts";
import type { At, Failure, Ledger, Run, Worker } from "./ledger.ts";
import { lastCommit } from "./shell/commits.ts";
import { mayCover, wentWell } from "./shell/hints.ts";
import { isInScratch } from "./shell/places.ts";
import { scopeOf } from "./shell/scope.ts";
import { family } from "./shell/steps.ts";

/** What later work means for earlier facts. It is worked out when they are shown, so that the fold pays nothing. */

type File = Ledger["files"][number];

const NO_SUCH_PROGRAM = 127;

const nameOf = ({ path }: File): string => path.split(/[\\/]/).at(-1) ?? "";

/** A file that a failure names and that was then deleted, as a throwaway test is. A pass without it mends nothing. */
export function deletedSince({ at, cause, what, rerun }: Failure, { files }: Ledger): File | undefined {
  return files.findLast(
    (file) =>
      file.change === "deleted" &&
      file.at.seq > at.seq &&
      file.at.seq < (rerun?.at.seq ?? Number.POSITIVE_INFINITY) &&
      (`/${cause}`.includes(`/${nameOf(file)}:`) || what.includes(file.path)),
  );
}

/** An edit of a document may mend a linter's complaint, but it seldom puts a pass in doubt. */
export function editedSince({ seq }: At, { files, session, plan }: Ledger, codeOnly = false): boolean {
  const counts = (path: string): boolean => path !== plan?.path && !(codeOnly && path.endsWith(".md"));
  return files.some(({ at, path }) => at.seq > seq && path.startsWith(session.cwd) && counts(path));
}

/** Whether the code has moved on from a check that failed, or a commit soon followed one that did. */
export function workSince(
  { at, exit, suspects }: Failure,
  ledger: Ledger,
): { edited: boolean; commit: At | undefined } {
  const checked = exit !== NO_SUCH_PROGRAM && suspects.some(({ command }) => scopeOf(command)?.isCheck);
  const commit = lastCommit(ledger)?.at;
  const committed =
    commit && followsSoon({ at }, commit) && suspects.some(({ command }) => family(command) === "git commit");
  return {
    edited: checked && editedSince(at, ledger),
    commit: (checked || committed) && commit && commit.seq > at.seq ? commit : undefined,
  };
}

function isOutdatedRun({ at, check, command, status }: Run, ledger: Ledger): boolean {
  if (!check || status !== "failed") return false;
  if (isInScratch(command)) return true;
  const failure = ledger.failures.find((other) => other.at.seq === at.seq);
  if (failure && ((failure.rerun?.status ?? "untold") !== "untold" || deletedSince(failure, ledger))) return true;
  return wentWell(mayCover(command, at.seq, ledger.runs));
}

function isOutdatedJob({ at, type, label, status }: Worker, { runs }: Ledger): boolean {
  // A subagent's job, of which only the end is told.
  if (type === "shell" && !label && status !== "running") return true;
  if (type !== "shell" || (status !== "failed" && status !== "unknown")) return false;
  return runs.some((run) => run.status === "passed" && run.at.seq > at.seq && run.command === label);
}

/** Without the runs and jobs whose bad end may no longer be the state of the work. The failures still tell of them. */
export function withoutOutdated(ledger: Ledger): Ledger {
  return {
    ...ledger,
    runs: ledger.runs.filter((run) => !isOutdatedRun(run, ledger)),
    workers: ledger.workers.filter((worker) => !isOutdatedJob(worker, ledger)),
  };
}
