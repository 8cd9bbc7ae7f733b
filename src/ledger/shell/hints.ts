import { terms } from "../../text/segment.ts";
import { followsSoon } from "../failures.ts";
import type { Failure, Run } from "../ledger.ts";
import { ENTERS_FOLDER, isInScratch } from "./places.ts";
import { type Scope, scopeOf } from "./scope.ts";
import { family, parseSteps, unquoted, wordsOf } from "./steps.ts";

/** Later runs that may have settled a failure, though their words do not prove it. They are named, and resolve nothing. */

const TASK_RUNNER = /^(?:npm|pnpm|yarn|bun|mise|just|task|make|rake|tox|nox|turbo)$/;
/** Bun's own subcommands, which run no task. */
const NO_TASK = /\bbun (?:test|build)\b/;
/** Tried in order on a command's tool and goals. Its operands may be named anything. */
const JOBS: [job: string, name: RegExp][] = [
  ["lint", /lint|\b(?:ruff|flake8|rubocop|biome|clippy|vet|staticcheck)\b/],
  ["types", /type-?check|\b(?:tsc|mypy|pyright)\b/],
  ["test", /test|\b(?:jest|mocha|rspec|phpunit|tox|nox)\b/],
  ["build", /build|compile/],
];
/** Tasks that by custom run all the others. */
const UMBRELLA = /^(?:check|ci|verify|validate)(?:[:-]all)?$/;
/** What a task's name may add to its job without naming a part of it. */
const WHOLE = /^(?:test|tests|lint|build|type|typecheck|check|ci|all|full|fix)$/;
const EVERY_SUITE = /\b(?:ci|all|full)\b/;
/** Suites that a plain test task tends to leave out. */
const SUITE_APART = /e2e|integration|smoke|bench/;
const SCRIPT = /^[\w.~/-]*\/[\w.-]+$/;
const PICKS_PACKAGE = / (?:--filter|--workspace)[ =]/;
const PICKS_ALL = / --filter[ =]["']?\*["']?(?= |$)/;
/** The folders of a path that does not start from where the command ran. */
const ROOTED = /^(?:[/~$]|[A-Za-z]:).*[\\/](?=[^\\/]*\w)/;
/** A shorter command differs in all that matters when one word does. */
const MIN_SHARED_WORDS = 4;

const runsTask = (command: string, { tool }: Scope): boolean => TASK_RUNNER.test(tool) && !NO_TASK.test(command);
const jobOf = ({ tool, goals }: Scope): string | undefined =>
  JOBS.find(([, name]) => name.test([tool, ...goals].join(" ")))?.[0];

/** Whether a task that was given no part to pick may take in a check. */
function isBroaderTask(later: string, failed: string): boolean {
  const [now, then] = [scopeOf(later), scopeOf(failed)];
  if (!now?.isCheck || !then || !runsTask(later, now)) return false;
  if (now.paths.length + now.picks.size + now.skips.length > 0) return false;
  // A task in another package says nothing, while one further up may run those below.
  if (now.folder && !`${then.folder}/`.startsWith(`${now.folder}/`)) return false;
  if (!now.folder && /^[/~$]|^\.\./.test(then.folder)) return false;
  const job = jobOf(then);
  if (!job || (!then.isCheck && !SCRIPT.test(then.tool))) return false;
  const name = now.goals.join(" ");
  const parts = name.split(/[ :_-]/).filter((part) => part && !WHOLE.test(part));
  const umbrella = UMBRELLA.test(name);
  if (!umbrella && (jobOf(now) !== job || !parts.every((part) => failed.includes(part)))) return false;
  // Tags and variables decide which tests there are at all.
  const special = then.settings.length > 0 || SUITE_APART.test(failed) || EVERY_SUITE.test(then.goals.join(" "));
  const apart = (job === "test" || job === "build") && special;
  return (
    !apart ||
    (!umbrella && parts.length > 0) ||
    (EVERY_SUITE.test(name) && !/[A-Z]=|\/tmp\//.test(then.settings.join()))
  );
}

/** The same package, or all of them, picked from another folder. */
function isSamePackage(later: string, failed: string): boolean {
  const bare = (command: string): string => command.replace(ENTERS_FOLDER, "").replace(PICKS_ALL, "");
  return (PICKS_PACKAGE.test(failed) || PICKS_ALL.test(later)) && bare(later) === bare(failed);
}

const wordsIn = (command: string): string[] => wordsOf(parseSteps(command).at(-1)?.program ?? "");

/** The same words, but for their order and the way to the files that they name. */
function isRespelled(later: string, failed: string): boolean {
  const [now, then] = [scopeOf(later), scopeOf(failed)];
  if (!now || !then || now.settings.join() !== then.settings.join()) return false;
  const spelling = (command: string, { isCheck }: Scope): string => {
    const words = wordsIn(command).map((word) => unquoted(word).replace(ROOTED, ""));
    return (isCheck ? words.sort() : words).join(" ");
  };
  // A shell may have stayed in a folder, unrecorded. The paths that it was given then tell that it is the same one.
  const named = then.paths.length > 1 && !(now.folder && then.folder);
  return (now.folder === then.folder || named) && spelling(later, then) === spelling(failed, then);
}

/** The same operands for a program with a longer name, as when `python3` follows `python`. */
function isRenamed(later: string, failed: string): boolean {
  const [[name = "", ...given], [before = "", ...operands]] = [wordsIn(later), wordsIn(failed)];
  const isLonger = name.replace(/[\d.]+$/, "") === before || name.endsWith(`-${before}`);
  return name !== before && isLonger && operands.length > 0 && given.join() === operands.join();
}

/** An action with most of the words of another. Options alone do not make it the same job. */
function isVariant(later: string, failed: string): boolean {
  if (family(later) !== family(failed)) return false;
  const [now, then] = [wordsIn(later), wordsIn(failed)];
  // What a hook had stopped is done after all, though the hook may still object.
  const unhooked = now.filter((word) => word !== "--no-verify");
  if (unhooked.length < now.length && (family(failed) === "git commit" || unhooked.join() === then.join())) return true;
  const shared = then.filter((word) => now.includes(word));
  const sameOperand = shared.slice(wordsOf(family(failed)).length).some((word) => !word.startsWith("-"));
  return sameOperand && shared.length >= MIN_SHARED_WORDS && shared.length >= (2 / 3) * then.length;
}

export const wentWell = (run: Run | undefined): boolean => run?.status === "passed" || run?.status === "clean";

/** The run that best speaks for a command that failed in event `seq`: the last that passed, else the last that may have. */
export function mayCover(failed: string, seq: number, runs: readonly Run[]): Run | undefined {
  if (scopeOf(failed)?.scripted) return undefined;
  const later = runs.filter(
    ({ at, check, command, status }) =>
      at.seq > seq &&
      status !== "failed" &&
      command !== failed &&
      !isInScratch(command) &&
      (isRespelled(command, failed) ||
        (check
          ? isSamePackage(command, failed) || isBroaderTask(command, failed)
          : isVariant(command, failed) || isRenamed(command, failed))),
  );
  return later.findLast(({ status }) => status === "passed") ?? later.findLast(wentWell) ?? later.at(-1);
}

/** Whether two checks may overlap. What a task runs is unknown, while two tools meet only on the same files. */
function mayOverlap(later: string, failed: string): boolean {
  const [now, then] = [scopeOf(later), scopeOf(failed)];
  if (!now || !then?.isCheck) return false;
  const [outer = "", inner = ""] = [now.folder, then.folder].sort((a, b) => a.length - b.length);
  if (outer && !`${inner}/`.startsWith(`${outer}/`)) return false;
  // Another package says nothing, however it was picked.
  if (now.folder !== then.folder && now.folder && PICKS_PACKAGE.test(failed)) return false;
  if (UMBRELLA.test(then.goals.join(" "))) return true;
  if (!jobOf(then) || jobOf(then) !== jobOf(now)) return false;
  const viaTask = runsTask(later, now) || runsTask(failed, then);
  return viaTask || now.tool === then.tool || then.paths.some((path) => now.paths.includes(path));
}

/** Whether an action went at the same thing by another way, as `gh api …/pulls/7` does after `gh pr edit 7`. */
function mayWorkAround(later: string, failed: string): boolean {
  const [[tool, ...given], [before, ...operands]] = [wordsIn(later), wordsIn(failed)];
  const named = (words: string[]): string[] => terms(words.filter((word) => !word.startsWith("-")).join(" "));
  const subject = named(operands.slice(wordsOf(family(failed)).length - 1));
  return tool === before && named(given).some((word) => word.length > 1 && subject.includes(word));
}

/** A run that passed and may have done what had failed, or only something beside it: the last such check, or the next action. */
export function passedNearby(failure: Failure, runs: readonly Run[]): Run | undefined {
  const failed = failure.suspects.map(({ command }) => command);
  const later = runs.filter(
    (run) => run.at.seq > failure.at.seq && wentWell(run) && !isInScratch(run.command) && !failed.includes(run.command),
  );
  const last = failed.at(-1) ?? "";
  return failed.some((command) => scopeOf(command)?.isCheck)
    ? later.findLast(({ check, command }) => check && failed.some((other) => mayOverlap(command, other)))
    : later.find(({ at, command }) => followsSoon(failure, at) && mayWorkAround(command, last));
}

/** Of several suspects, every check must be spoken for. Where there is none, the last step must. */
export function hintOf({ at, suspects }: Failure, runs: readonly Run[]): Run | undefined {
  const checks = suspects.filter(({ command }) => scopeOf(command)?.isCheck);
  const hints = (checks.length > 0 ? checks : suspects.slice(-1)).map(({ command }) => mayCover(command, at.seq, runs));
  return hints.every((hint) => hint === hints[0]) ? hints[0] : undefined;
}
