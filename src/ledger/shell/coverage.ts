import { takesMessage } from "./programs.ts";
import { pathsOf, type Scope, scopeOf } from "./scope.ts";
import { familyOf, parseSteps } from "./steps.ts";

/** By "tool goal", the goals that must have worked on the way to it. */
const INCLUDED_GOALS = new Map([
  ["go test", ["build"]],
  ["go vet", ["build"]],
  ["cargo test", ["build", "check"]],
  ["cargo build", ["check"]],
  ["cargo clippy", ["check"]],
  ["swift test", ["build"]],
  ["mvn test", ["compile"]],
  ["mvn package", ["compile", "test"]],
  ["mvn verify", ["compile", "test", "package"]],
  ["mvn install", ["compile", "test", "package", "verify"]],
  ["gradle check", ["test"]],
  ["gradle build", ["test", "check", "assemble"]],
]);
/** Without one of these, the tool runs in the current package only, and not in all. */
const PICKS_PACKAGE = /^(?:npm (?:-w|--workspace)|pnpm (?:-F|--filter)|yarn workspace|cargo (?:-p|--package)|nx )$/;
const ALL_PACKAGES = /^-+(?:workspaces?|ws|r|recursive|all)$/;
/** These pick every test whose name holds the text. Other options want the whole name. */
const PICKS_BY_PART = /^cargo $| -+(?:run|k|t|grep|testNamePattern)$/;
const NEGATION = /\bnot\b|[!^]/;
/** Actions whose operands are a message, worded anew each time. */
const WORDED_ANEW = /(?:^|&& )(?:git commit|(?:gh|glab) \w+ create)(?= |$)/;
/** What git asks for when a bare `git push` fails on a new branch. */
const SETS_UPSTREAM = /\bgit push (?:(?:-u|--set-upstream) |\S+ HEAD$)/;
/** These run a task from the nearest folder above that defines it. */
const FINDS_TASKS = /^(?:mise|just|task)$/;
/** So do these, but any folder may be a package of its own, save those that hold a package's code. */
const FINDS_SCRIPTS = /^(?:npm|pnpm|yarn)$/;
const CODE_FOLDER = /(?:^|\/)(?:src|lib|tests?|__tests__)(?:\/.*)?$/;
const OUTSIDE_PROJECT = /^(?:[/~$`]|\.\.|[A-Za-z]:)/;

/** A package's script with no arguments. npm and pnpm name each script as they start it. */
const BARE_SCRIPT = /^(cd .* && )?(?:(?:p?npm|yarn) (?:run )?|bun run )([\w:.-]+)$/;
const SCRIPT_BANNER = /^> \S+@\S* (\S+)/gm;
/** Bun and Yarn print a script's text instead. Only the first is surely this package's, and only `&&` makes each part count. */
const SCRIPT_TEXT = /^\$ (.+)/m;

const within = (some: readonly string[], all: readonly string[]): boolean => some.every((item) => all.includes(item));
const same = (a: readonly string[], b: readonly string[]): boolean => within(a, b) && within(b, a);

export const isBuild = (command: string): boolean => /\b(?:build|compile|cmake|make$)\b/.test(command);

function coversGoals(now: Scope, then: Scope): boolean {
  const reached = now.goals.flatMap((goal) => [goal, ...(INCLUDED_GOALS.get(`${now.tool} ${goal}`) ?? [])]);
  const wanted = then.goals.filter((goal) => goal !== "clean" || then.goals.length === 1);
  return wanted.length > 0 ? within(wanted, reached) : reached.length === 0;
}

function sharesTasks({ tool, folder }: Scope, other: Scope): boolean {
  const [outer = "", inner = ""] = [folder, other.folder].sort((a, b) => a.length - b.length);
  if (FINDS_SCRIPTS.test(tool)) return !OUTSIDE_PROJECT.test(inner) && inner.replace(CODE_FOLDER, "") === outer;
  return FINDS_TASKS.test(tool) && (outer ? inner.startsWith(`${outer}/`) : !OUTSIDE_PROJECT.test(inner));
}

function coversPaths(now: Scope, then: Scope): boolean {
  if (now.folder !== then.folder && now.paths.length + then.paths.length === 0) return sharesTasks(now, then);
  // What a tool does when given no path depends on where it runs.
  if (now.paths.length === 0 && (now.folder !== then.folder || (now.unsure && then.paths.length > 0))) return false;
  if (then.paths.length === 0 && now.folder !== then.folder) return false;
  const holds = (wider: string, path: string): boolean =>
    wider.endsWith("/") ? path.startsWith(wider) : path === wider;
  return pathsOf(then).every((path) => pathsOf(now).some((wider) => holds(wider, path)));
}

function coversPicks(now: Scope, then: Scope): boolean {
  // All is compiled, whichever tests then run.
  const ranNoTests = !within(then.goals, now.goals) || then.skips.some((skip) => /^(?:-c|--no-run)$/.test(skip));
  const onlyBuilt = ranNoTests && /^(?:go|cargo|swift)$/.test(now.tool);
  return [...now.picks.keys(), ...then.picks.keys()].every((option) => {
    const [wide, narrow, key] = [now.picks.get(option), then.picks.get(option), `${now.tool} ${option}`];
    if (!wide) return !PICKS_PACKAGE.test(key) || now.extras.some((extra) => ALL_PACKAGES.test(extra));
    const byPart = PICKS_BY_PART.test(key);
    const isPicked = (name: string): boolean =>
      wide.some((part) => name === part || (byPart && !NEGATION.test(name) && name.includes(part)));
    return (byPart && onlyBuilt) || (narrow?.every(isPicked) ?? false);
  });
}

function repeatsAction(passed: string, failed: string, now: Scope, then: Scope): boolean {
  if (now.folder !== then.folder || then.scripted) return false;
  const worded = WORDED_ANEW.exec(failed)?.[0];
  if (worded) return WORDED_ANEW.exec(passed)?.[0] === worded;
  if (now.tool === "git" && passed.endsWith(" --continue")) return now.goals[0] === then.goals[0];
  const bare = failed.endsWith("git push") && SETS_UPSTREAM.test(passed);
  const target = ({ goals, picks }: Scope): string => JSON.stringify([goals, ...picks]);
  return same(now.settings, then.settings) && (bare || target(now) === target(then));
}

/**
 * Whether an action that passed soon after another failed was a second try at the same thing: it names all that the
 * first did. After a slip, the folder or the options were what was wrong, so only the words before those must agree.
 */
export function triesAgain(passed: string, failed: string, slipped: boolean): boolean {
  const [now, then] = [scopeOf(passed), scopeOf(failed)];
  if (!now || !then || now.isCheck || then.isCheck || then.scripted || !within(now.skips, then.skips)) return false;
  const [second = "", first = ""] = [passed, failed].map((command) => parseSteps(command).at(-1)?.program);
  if (takesMessage(first)) return slipped && takesMessage(second);
  if (first.includes("<<")) return false;
  const [lead = ""] = first.split(" -", 1);
  if (slipped && lead !== familyOf(first) && `${second} -`.startsWith(`${lead} -`)) return true;
  const samePlace = slipped || (now.folder === then.folder && same(now.settings, then.settings));
  return samePlace && then.goals.length > 1 && within(then.goals, now.goals);
}

/** Whether a script's output shows that it ran the one that had failed, as `npm test` may run `lint`. */
export function ranScript(later: string, output: string, failed: string): boolean {
  const [now, then] = [BARE_SCRIPT.exec(later), BARE_SCRIPT.exec(failed)];
  if (!now || !then || now[1] !== then[1]) return false;
  const text = SCRIPT_TEXT.exec(output)?.[1] ?? "";
  const parts = /[;|]|\bcd /.test(text) ? [] : text.split(" && ");
  const named = [...output.matchAll(SCRIPT_BANNER)].map(([, name]) => name);
  return [...named, ...parts.map((part) => BARE_SCRIPT.exec(part)?.[2])].includes(then[2]);
}

/** Whether a command that passed did all that another had failed to do. A part says nothing for the whole. */
export function standsFor(passed: string, failed: string): boolean {
  const [now, then] = [scopeOf(passed), scopeOf(failed)];
  if (!now || !then || now.tool !== then.tool || now.isCheck !== then.isCheck) return false;
  if (!within(now.skips, then.skips)) return false;
  if (!now.isCheck) return repeatsAction(passed, failed, now, then);
  // Paths come first, since they tell most runs of one tool apart.
  return (
    coversPaths(now, then) &&
    same(now.settings, then.settings) &&
    within(then.extras, now.extras) &&
    coversGoals(now, then) &&
    coversPicks(now, then)
  );
}
