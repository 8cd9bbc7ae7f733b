import { isOwnProgram } from "../../transcript/own.ts";

/** What is known of programs by their names. */

/** A check builds, tests or lints. An inspection only looks around. An action is anything else. */
export type StepKind = "check" | "inspection" | "action";

/** What may stand before a program without changing whose exit status comes back, as a detached container would. */
const WRAPPER =
  /^(?:(?:\w+=(?:"(?:[^"\\$]|\\.|\$\([^()]*\)|\$(?!\())*"|\$'(?:[^'\\]|\\.)*'|'[^']*'|\$\([^()]*\)|(?!\$')[^\s("'])*|env|sudo|time|nice|nohup|exec|xvfb-run|cross-env|timeout(?: -\S+)* \S+|npx(?: -\S+)*|bunx|pnpm (?:exec|dlx)|uvx|(?:uv|poetry|pipenv|pdm|pixi) run(?: --(?:with|extra|group|python) \S+| -\S+)*|bundle exec|(?:(?:mise|aws-vault) exec|(?:doppler|op|infisical|dotenvx) run|dotenv)(?: (?!-- )\S+)* --|(?:\S*\/)?python[\d.]* -m|coverage run -m|php(?= \S*vendor\/)|docker(?:[ -]compose)? (?:exec|run)(?: -[evwup] \S+| (?!-[it]*d|--detach)-\S+)* [^-\s]\S*) +|(?:\/usr|\/usr\/local|\S*node_modules|\S*venv|(?:\.\/)?vendor)?\/\.?bin\/|(?:\.\/)?bin\/(?=rails|rake))/;
const GIT_OPTIONS = /^git(?: -[Cc] (?:"[^"]*"|\S+)| --no-pager)+/;

const CHECKS = [
  /^(?:npm|pnpm|yarn|bun|deno|mise|just|task|rake|composer|nx|turbo|lerna|hatch)\b(?: -\S+(?: [^-\s]+)??| workspace \S+)*(?: run| task)? (?!ci\b)[\w:.-]*(?:test|build|lint|check|fmt|format|verify|\bvalidate|tsc|jest|e2e|spec|\bci\b)|^(?:npm run|just|task|mise run) ci\b|^nx (?:run-many|affected) .*\b(?:test|build|lint)\b/,
  /^(?:go|cargo|dotnet|swift|mix|zig|dart|flutter|bazel|stack|cabal|sbt|lein|rails|ng|terraform) (?:\+\S+ |-C \S+ )?(?:test|build|vet|check|clippy|nextest|compile|analyze|validate|fmt.* --check)\b/,
  /^(?:\S*\/)?(?:pytest|unittest|tox|nox|mypy|pyright|ruff|flake8|pylint|pre-commit run|vitest|jest|mocha|playwright test|(?:vue-)?tsc|(?:es|text|style|yaml|action|ox)lint|markdownlint(?:-cli2?)?|biome|(?:next|vite) build|rspec|rubocop|phpunit|pest|phpstan|psalm|phpcs|gotestsum|msbuild|golangci-lint|staticcheck|shellcheck|make|ninja|ctest|cmake|mvnw?(?:\.cmd)?|gradlew?(?:\.bat)?|xcodebuild|bats)(?: |$)/,
  /^(?:node|tsx) (?:\S+ )*--test\b|^docker(?:[ -]compose| buildx)? build\b|^(?:black|prettier) .*--check\b|^\S+ (?:manage\.py|artisan) test\b/,
  /^(?:(?:ba)?sh |node |python[\d.]* )?(?:[\w./-]*[/_-])?(?:tests?|build|lint|check)(?:[_-]\w+)*\.(?:sh|py|[cm]?js)\b/,
];

/** Shell plumbing counts too: none of it is worth repeating from a briefing. */
const INSPECTION =
  /^(?:(?:cd|pushd|popd|ls|cat|head|tail|sed|awk|grep|egrep|fgrep|rg|ag|find|fd|wc|sort|uniq|cut|tr|echo|printf|pwd|which|type|file|stat|du|df|tree|nl|diff|cmp|comm|jq|tee|xargs|sleep|wait|true|false|:|exit|test|\[+|set|unset|local|export|source|\.|read|date|ps|pgrep|lsof|basename|dirname|realpath|readlink|mkdir|touch|for|done|fi|esac|case|command|less|column|break|continue|xxd|od|Get-\w+|Select-\w+|Set-Location|Write-(?:Host|Output)|Out-(?:Null|String)|findstr)(?: |$)|$|\$env:|\$\w+ ?\+?=|Remove-Item Env:|"[^"]* [^"/\\]*\$[^"/\\]*"$|"[^"$/\\]*"(?:$| -f )|\}|[^\s(]*\)|\w+(?:=| ?\(\))|git (?:status|diff|log|show|show-ref|branch(?! (?:-[dDmMf] |\w))|grep|blame|ls-\w+|rev-\w+|cat-file|check-ignore|remote|fetch|add|merge-base|for-each-ref|reflog|stash list|worktree list|config --get)\b|gh \w+ (?:view|list|diff|checks|status)\b)/;

const ASKS_FOR_HELP = / --(?:help|version)\b|^\S+ (?:help|version)\b/;

/** Exit statuses that are a program's answer: nothing found, a difference, not yet, or that it has read enough. */
const ANSWERS = new Map([
  [
    1,
    /^(?:[efz]?grep|rg|ag|ack|findstr|diff|cmp|test|\[+|which|type|command -v|pgrep|pkill|lsof|git (?:diff(?:-\w+)?|grep|check-ignore|merge-base|config|show-ref|rev-parse)|tmux has(?:-session)?|gh pr checks|p?npm outdated|pip3? show)(?: |$)/,
  ],
  [3, /^systemctl (?:--user )?(?:is-active|status)\b/],
  [8, /^gh pr checks\b/],
  [123, /^xargs (?:-\S+ (?:\d+ |\{\} )?)*(?:[efz]?grep|rg)\b/],
  [141, /^head\b/],
]);

/** What these are given in a here-document is a message, and not a script. */
const TAKES_MESSAGE = /^(?:git commit|(?:gh|glab) \w+ (?:create|comment))(?: |$)/;

/** These run what they are handed, so two calls that read alike may do quite different things. */
const RUNS_SCRIPT =
  /^(?:ssh|eval|osascript|psql|mysql|sqlite3|(?:kubectl|docker) exec)(?: |$)|^(?:\S*\/)?(?:python[\d.]*|node|bun|deno|tsx|ruby|perl|php|(?:ba|z)?sh|pwsh|powershell)(?: --?[\w=-]+)* (?:-[a-z]?[cepr]|--eval|eval|-Command|-|<<\S*)(?: |$)/;

/** Steps that only set the scene for others. */
const SETTING = /^(?:cd|Set-Location|echo|export|set|source|sleep|true|\.)(?: |$)|^\w+=|^\$env:/;
/** PowerShell's own commands have no exit code. A line that ends in them returns that of the last program before. */
const CMDLET = /^[A-Z][a-z]+-[A-Z]\w+(?: |$)/;

/** A command from its program on. */
export function programOf(command: string): string {
  let program = command;
  for (let wrapper = WRAPPER.exec(program); wrapper; wrapper = WRAPPER.exec(program))
    program = program.slice(wrapper[0].length);
  return program.startsWith("git -") ? program.replace(GIT_OPTIONS, "git") : program;
}

export function kindOf(program: string): StepKind {
  if (INSPECTION.test(program) || ASKS_FOR_HELP.test(program) || isOwnProgram(program)) return "inspection";
  return CHECKS.some((check) => check.test(program)) ? "check" : "action";
}

export const answersWith = (program: string, exit: number): boolean => ANSWERS.get(exit)?.test(program) ?? false;

/** Of a whole command, since `timeout` is among the wrappers. */
export const hasTimeout = (command: string): boolean => /(?:^| )timeout /.test(command);

export const isCmdlet = (program: string): boolean => CMDLET.test(program);

export const takesMessage = (program: string): boolean => TAKES_MESSAGE.test(program);

export const runsScript = (program: string): boolean => RUNS_SCRIPT.test(program);

export const setsScene = (program: string): boolean => SETTING.test(program);
