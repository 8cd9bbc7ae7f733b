import { posix } from "node:path";
import { runsScript } from "./programs.ts";
import { parseSteps, type Step, unquoted, wordsOf } from "./steps.ts";

/** What a command took in, as far as its words tell. */
export interface Scope {
  isCheck: boolean;
  /** Its work is in a script that it was handed, so its words tell nothing. */
  scripted: boolean;
  tool: string;
  folder: string;
  /** Its subcommand or script, or the targets of a tool like `make`. */
  goals: string[];
  /** Files and folders. One that takes in all below it ends with a slash. */
  paths: string[];
  /** The tests or packages that it picked, by the option that picked them. Operands are under "". */
  picks: Map<string, string[]>;
  /** Options that leave work out. */
  skips: string[];
  /** Options that add work. */
  extras: string[];
  /** Variables, containers and options of unknown meaning, any of which may decide the result. */
  settings: string[];
  /** Whether a word that was taken for an option's value may have been an operand. */
  unsure: boolean;
}

type Role = "neutral" | "picks" | "skips" | "extras" | "settings";

/** Tried in order on "tool option". An option that is not here is a setting. */
const OPTIONS: [role: Role, takesValue: boolean, option: RegExp][] = [
  ["skips", true, /^gradle -x$| --?(?:deselect|ignore|skip|exclude(?:-\w+)?|new-from-rev)$/],
  [
    "skips",
    false,
    / -+(?:D(?:skip\w+|maven\.test\.skip)|collect-only|co|no-run|no-verify|dry-run|list(?:-?[tT]ests)?|short|lf|last-failed|changed|onlyChanged|lib|doc)$|^(?:make|git) -n$|^go -c$/,
  ],
  ["picks", true, / -+(?:run|grep|filter|tests?|testNamePattern|Dtest|pl|package)$/],
  [
    "picks",
    true,
    /^(?:pytest -[km]|(?:jest|vitest|npm|pnpm|yarn) -t|cargo -p|pnpm -F|npm (?:-w|--workspace)|yarn workspace)$/,
  ],
  ["extras", false, / -+(?:race|cover(?:age)?|workspaces?|ws|recursive|all(?:-targets|-files)?)$|^pnpm -r$/],
  ["neutral", true, / --?(?:count|timeout|tb|reporter|maxfail|jobs|logger|verbosity)$|^(?:pytest -n|dotnet -v)$/],
  [
    "neutral",
    false,
    / -(?:-|v+|q+|j\d*|-?(?:fix|write|verbose|quiet|silent|(?:no-)?color|no-?capture|no-header|no-cache|no-daemon|no-restore|runInBand|bail|failfast|stacktrace|info|console))$|^(?:pytest -(?:[xsvq]+|r\w+)|mvn -B|vitest --run)$/,
  ],
];
/** Variables that say where things are kept or how much is printed, and not what is run. */
const NEUTRAL_VARIABLE = /^\w*(?:CACHE|PATH|HOME|DIR|PROXY|COLOR|_LOG|BACKTRACE|NODE_OPTIONS)\w*=/;
const SETTING_BEFORE_PROGRAM =
  /\b\w+=\S*|\b(?:docker|doppler|op|infisical|dotenvx?|aws-vault) .*|--(?:python|extra|group) \S+/g;

/** Each operand of these is a job of its own. */
const TAKES_GOALS = /^(?:make|ninja|gradle|mvn|rake|sbt)$/;
/** These have no subcommands, and each operand is a path or a part of one. */
const TAKES_PATHS = /^(?:pytest|mypy|flake8|pylint|eslint|rspec|rubocop|phpunit|pest|mocha|jest|vitest)$/;
/** The first operand of these is the script that they run. */
const INTERPRETER = /^(?:(?:ba)?sh|node|python[\d.]*|php)$/;
/** Words that go on a subcommand, as in `docker compose build`. */
const SUBCOMMAND = /^(?:test|build)$/;
const PATH = /^(?:[\w@/~$][^=]*[/.]|\.)/;
/** Stands for the project's folder, so that no path outside it falls under one within. */
const PROJECT = "/\0";

function pathOf({ tool, folder }: Scope, word: string): string {
  const below = tool !== "go" || word.endsWith("...");
  // A test's name or line is a part of its file.
  const typed = word.replace(/\.\.\.$/, "").replace(/:+/g, "/");
  const path = posix.resolve(PROJECT, ...[folder, typed].map((part) => part.replace(/^[~$]/, "/$&")));
  return below ? `${path}/` : `${path}/.`;
}

function pick({ picks }: Scope, option: string, value: string): void {
  // Alternatives in brackets cannot be read apart.
  const names = value.includes("(") ? [value] : value.split(/[|,]| or /);
  picks.set(option, [...(picks.get(option) ?? []), ...names]);
}

function readOperand(scope: Scope, word: string): void {
  const { tool, goals, paths, picks, settings, isCheck } = scope;
  const pickedNothing = paths.length === 0 && !picks.has("");
  if (!isCheck) goals.push(word);
  else if (/^\+|^\w+=/.test(word)) settings.push(word);
  else if (pickedNothing && /^run(?:-script)?$/.test(word)) return;
  else if (TAKES_GOALS.test(tool) || (goals.length === 0 && INTERPRETER.test(tool))) goals.push(word);
  else if (TAKES_PATHS.test(tool) || PATH.test(word)) paths.push(pathOf(scope, word));
  else if (goals.length === 0 || (pickedNothing && SUBCOMMAND.test(word))) goals.push(word);
  else pick(scope, "", word);
}

/** Returns whether it used the next word as well. */
function readOption(scope: Scope, word: string, next: string | undefined): boolean {
  const [name = "", attached] = word.split(/=(.*)/);
  const known = OPTIONS.find(([, , option]) => option.test(`${scope.tool} ${name}`));
  const [role, takesValue] = known ?? ["settings", scope.isCheck];
  const apart = takesValue && attached === undefined && next !== undefined && !next.startsWith("-");
  const value = apart ? next : attached;
  scope.unsure ||= apart && !known;
  if (role === "picks") pick(scope, name, value ?? "");
  // An action that is tried again with one more switch, such as `--force`, does the same job.
  else if (role !== "neutral" && (scope.isCheck || role === "skips" || value !== undefined))
    scope[role].push(value === undefined ? name : `${name}=${value}`);
  return apart;
}

/** The program's name, whether or not the project's own wrapper starts it. */
export function toolOf({ program }: Step): string {
  return /^(?:\.\/)?((?:gradle|mvn)(?=w\b)|\S*)/.exec(program)?.[1] ?? "";
}

function readScope(step: Step): Scope {
  const { text, program, kind, folder } = step;
  const [name = "", ...words] = wordsOf(program).map(unquoted);
  const before =
    name === "git" ? (text.match(/ -C \S+/g) ?? []) : text.slice(0, -program.length).match(SETTING_BEFORE_PROGRAM);
  const scope: Scope = {
    isCheck: kind === "check",
    scripted: kind !== "check" && runsScript(program),
    tool: toolOf(step),
    folder,
    goals: [],
    paths: [],
    picks: new Map(),
    skips: [],
    extras: [],
    settings: (before ?? []).filter((setting) => !NEUTRAL_VARIABLE.test(setting)),
    unsure: false,
  };
  for (let index = 0; index < words.length; index++) {
    const word = words[index] as string;
    if (!word.startsWith("-") && `${name} ${word}` !== "yarn workspace") readOperand(scope, word);
    else if (readOption(scope, word, words[index + 1])) index++;
  }
  return scope;
}

const scopes = new WeakMap<Step, Scope>();

/** Of a command's last step. */
export function scopeOf(command: string): Scope | undefined {
  const step = parseSteps(command).at(-1);
  if (step && !scopes.has(step)) scopes.set(step, readScope(step));
  return step && scopes.get(step);
}

/** A check that names no path takes in its folder. */
export const pathsOf = (scope: Scope): string[] => (scope.paths.length > 0 ? scope.paths : [pathOf(scope, ".")]);
