import { posix, win32 } from "node:path";
import { entering } from "../../transcript/event.ts";
import type { At, Ledger } from "../ledger.ts";
import type { Step } from "./steps.ts";

/** Where a step ran: in which folder, and whether on the agent's own changes. */

export const MAX_COMMAND_CHARS = 2000;
const TEMPORARY = /^(?:\/private)?\/(?:tmp|var\/folders)\b/;
/** A folder that only the shell knows, and whose name does not suggest the project. */
const UNKNOWN_FOLDER = /^\$(?!\(git rev-parse|\S*(?:PWD|ROOT|PROJECT|REPO))/;
const STASHES = /^git stash(?:$| -| push\b| save\b)/;
const UNSTASHES = /^git stash (?:pop|apply|branch|drop|clear)\b/;
const CHECKS_OUT = /^git (?:checkout|switch) (?!-[bBcC] |-- )/;

/** An empty part, `.` or `..`. Most paths have none, and skip the walk over their characters. */
const UNTIDY = /^\.|\/(?:[./]|$)/;
const normalized = (path: string): string =>
  UNTIDY.test(path) ? posix.normalize(`${path}/`).slice(0, -1) || "/" : path;

const ON_DRIVE = /^[A-Za-z]:[\\/]/;
/** Windows has several spellings of one folder: `C:\a`, `c:/a` and Git Bash's `/c/a`. */
const onWindows = (path: string): string =>
  path.replaceAll("\\", "/").replace(/^(?:\/([a-z])|([a-z]):)(?=\/|$)/i, (_all, a, b) => `${(a ?? b).toUpperCase()}:`);

/** A step's folder as seen from the project's, which is ".". */
export function folderOf({ session }: Ledger, step: Step): string {
  if (!step.folder || step.folder === session.cwd) return ".";
  const windows = ON_DRIVE.test(session.cwd);
  const cwd = windows ? onWindows(session.cwd) : session.cwd;
  const folder = windows ? onWindows(step.folder) : step.folder;
  const inProject = cwd && `${folder}/`.startsWith(`${cwd}/`);
  const path = normalized(inProject ? `.${folder.slice(cwd.length)}` : folder);
  return path.startsWith("~/") && cwd.endsWith(path.slice(1)) ? "." : path;
}

/** The full name of a path that a step was given, as the host spells it, unless only the shell knows the folder. */
export function pathFrom({ session: { cwd } }: Ledger, { folder }: Step, typed: string): string | undefined {
  if (/[~$`]/.test(folder)) return undefined;
  if (!ON_DRIVE.test(cwd)) return cwd.startsWith("/") ? posix.resolve(cwd, folder, typed) : undefined;
  return win32.resolve(cwd, win32.relative(cwd, win32.resolve(cwd, onWindows(folder), onWindows(typed))));
}

/** On Windows the recorded folder may not follow an earlier `cd`, so only a path from a drive's root is certain. */
export const isPlaced = ({ session }: Ledger, { folder }: Step, typed: string): boolean =>
  !ON_DRIVE.test(session.cwd) || [folder, typed].some((path) => ON_DRIVE.test(onWindows(path)));

export const isWithin = (path: string, folder: string): boolean =>
  path.startsWith(folder) && /^[\\/]?$/.test(path.charAt(folder.length));

export const isInProject = ({ session: { cwd } }: Ledger, path: string): boolean =>
  cwd !== "" && path !== cwd && isWithin(path, cwd);

/** What `commandOf` puts before a step that ran in another folder. */
export const ENTERS_FOLDER = /^cd (.*?) && /;

/** A step as it could be run again from the project's folder. `npm test` is another command in another folder. */
export function commandOf(ledger: Ledger, step: Step): string {
  const path = folderOf(ledger, step);
  const text = step.kind === "check" ? step.exported + step.text : step.text;
  const placed = path === "." ? text : entering(path) + text;
  return placed.slice(0, MAX_COMMAND_CHARS);
}

export const isTemporary = (path: string): boolean => TEMPORARY.test(path);

export function isInScratch(command: string): boolean {
  const folder = /^cd "?(.*)/.exec(command)?.[1] ?? "";
  return isTemporary(folder) || UNKNOWN_FOLDER.test(folder);
}

/** Whether a line went to another revision before a step, and left it again after. */
function isVisiting(steps: readonly Step[], index: number): boolean {
  const lastRevision = (some: readonly Step[]): string | undefined =>
    some.findLast(({ program }) => CHECKS_OUT.test(program))?.program.replace(/^git \w+ (?:-\S+ )*/, "");
  const during = lastRevision(steps.slice(0, index));
  const after = during && lastRevision(steps.slice(index));
  return !!after && (after !== during || after === "-");
}

/**
 * Follows `git stash` through a line, and returns the checks that ran without the agent's changes: while they were
 * stashed, or on a visit to another revision. That is how agents learn whether a failure is their own.
 */
export function trackBaseline(ledger: Ledger, steps: readonly Step[], at: At): Step[] {
  // A stash that is never taken up again was a way to discard. The work goes on with the next edit or request.
  const wentOn = Math.max(ledger.files.at(-1)?.at.seq ?? 0, ledger.request?.at.seq ?? 0);
  if (ledger.stashed && ledger.stashed.seq < wentOn) ledger.stashed = undefined;
  const baseline: Step[] = [];
  for (const [index, step] of steps.entries()) {
    if (step.kind === "action" && STASHES.test(step.program)) ledger.stashed = at;
    else if (ledger.stashed && UNSTASHES.test(step.program)) ledger.stashed = undefined;
    if (step.kind !== "check") continue;
    if (ledger.stashed || isVisiting(steps, index)) baseline.push(step);
  }
  return baseline;
}
