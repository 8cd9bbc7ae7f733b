/** Reads a command line for what it ran and whose exit status it returned. It never runs anything. */

export interface Step {
  /** The command as typed, without its redirections. */
  text: string;
  /** The same from its program on, past variables and wrappers such as `env` and `npx`. */
  program: string;
  /** The operator after it: `&&`, `||`, `|`, `&` or `;`. */
  next: string;
}

const HEREDOC = /<<-?\s*(["']?)(\w+)\1/;
const TOKEN =
  /"(?:[^"\\]|\\[\s\S])*"|'[^']*'|\$\([^()]*\)|\\[\s\S]|\d?>&\d?|&>|&&|\|\||[;|&\n]|[^"'$\\;|&\n\d>]+|[\s\S]/g;
const OPERATORS = new Set(["&&", "||", "|", "&", ";", "\n"]);
const TRAILING_REDIRECTS = /(?:\s(?:\d?>&\d|[\d&]?>>? ?[^\s"']+))+$/;
const OPENERS = /^(?:[({!]\s*|(?:do|then|else|if|while|until)\s+)+/;
const WRAPPER =
  /^(?:\w+=(?:"[^"]*"|'[^']*'|\S*)|env|sudo|time|nohup|exec|timeout \S+|npx(?: -y)?|bunx|pnpm (?:exec|dlx)|(?:uv|poetry|pipenv) run|bundle exec|mise exec --|python[\d.]* -m)\s+/;
const MAX_COMMAND_CHARS = 20_000;

/** Building, testing and linting: commands whose last result says whether the work holds. */
const CHECKS = [
  /^(?:npm|pnpm|yarn|bun|deno|mise|just|task|rake|composer|nx|turbo|hatch)\b(?: -\S+(?: [^-\s]+)??)*(?: run| task)? [\w:.-]*(?:test|build|lint|check|fmt|format|verify|e2e|spec|ci\b)/,
  /^(?:go|cargo|dotnet|swift|mix|zig|dart|flutter|bazel|stack|cabal|sbt|lein) (?:\+\S+ )?(?:test|build|vet|check|clippy|nextest|compile|analyze)\b/,
  /^(?:\S*\/)?(?:pytest|unittest|tox|nox|mypy|pyright|ruff|flake8|pylint|vitest|jest|mocha|playwright test|tsc|eslint|biome|rspec|rubocop|phpunit|phpstan|golangci-lint|staticcheck|shellcheck|make|ninja|ctest|cmake|mvnw?|gradlew?|xcodebuild|bats)(?:\s|$)/,
  /^(?:node|tsx) (?:\S+ )*--test\b|^docker (?:compose )?build\b|^(?:(?:ba)?sh |node |python[\d.]* )?[\w./-]*\b(?:tests?|build|lint|check)(?:[_-]\w+)*\.(?:sh|py|[cm]?js)\b/,
];

/** Looking around and shell plumbing: never worth repeating from a briefing. */
const INSPECTION =
  /^(?:(?:cd|pushd|popd|ls|cat|head|tail|sed|awk|grep|egrep|rg|find|fd|wc|sort|uniq|cut|tr|echo|printf|pwd|which|type|file|stat|du|df|tree|nl|diff|cmp|jq|tee|xargs|sleep|true|false|exit|test|\[+|set|export|source|read|date|ps|pgrep|basename|dirname|mkdir|touch|for|done|fi|esac|case|command|less|column|break|continue|xxd|od)(?:\s|$)|[})#]|\w+=|git (?:-C \S+ |--no-pager )*(?:status|diff|log|show|branch|grep|blame|ls-\w+|rev-\w+|cat-file|remote|fetch|add|merge-base|for-each-ref|reflog|stash list|worktree list|config --get)\b|gh \w+ (?:view|list|diff|checks|status)\b)/;

const ASKS_FOR_HELP = / --(?:help|version)\b|^\S+ (?:help|version)\b/;

/** Programs whose exit status of 1 is an answer: nothing found, or a difference. */
const ANSWERS_WITH_ONE =
  /^(?:e?grep|fgrep|rg|ag|diff|cmp|test|\[+|which|command -v|pgrep|git (?:-C \S+ |--no-pager )*(?:diff|grep|check-ignore|merge-base|config))(?:\s|$)/;

function withoutHeredocs(command: string): string {
  if (!command.includes("<<")) return command;
  let end: string | undefined;
  const lines = command.split("\n").filter((line) => {
    if (end === undefined) {
      end = HEREDOC.exec(line)?.[2];
      return true;
    }
    if (line.trim() === end) end = undefined;
    return false;
  });
  return lines.join("\n");
}

function toStep(typed: string, next: string): Step {
  const spaced = typed.replace(/\\\n/g, " ").replace(/\s+/g, " ").trim();
  const text = spaced.replace(OPENERS, "").replace(TRAILING_REDIRECTS, "");
  let program = text;
  for (let wrapper = WRAPPER.exec(program); wrapper; wrapper = WRAPPER.exec(program))
    program = program.slice(wrapper[0].length);
  return { text, program, next: next === "\n" ? ";" : next };
}

export function parseSteps(command: string): Step[] {
  const steps: Step[] = [];
  let typed = "";
  for (const token of withoutHeredocs(command).slice(0, MAX_COMMAND_CHARS).match(TOKEN) ?? []) {
    if (!OPERATORS.has(token)) typed += token;
    else if (typed.trim()) {
      steps.push(toStep(typed, token));
      typed = "";
    }
  }
  if (typed.trim()) steps.push(toStep(typed, ";"));
  return steps;
}

export const isCheck = ({ program }: Step): boolean =>
  !ASKS_FOR_HELP.test(program) && CHECKS.some((check) => check.test(program));
export const isInspection = ({ program }: Step): boolean => INSPECTION.test(program) || ASKS_FOR_HELP.test(program);
export const answersWithOne = ({ program }: Step): boolean => ANSWERS_WITH_ONE.test(program);

/** Whether the line fails whenever this step does. Behind a pipe, `;` or `||` it does not. */
export function decidesExit(steps: readonly Step[], index: number): boolean {
  const sets = (option: RegExp): boolean => steps.slice(0, index).some(({ text }) => option.test(text));
  const passesOn = ({ next }: Step): boolean =>
    next === "&&" || (next === "|" && sets(/^set .*pipefail/)) || (next === ";" && sets(/^set -\w*e/));
  const step = steps[index] as Step;
  if (step.next === "&" || steps[index - 1]?.next === "||") return false;
  if (index === steps.length - 1) return true;
  // A later pipeline of an `&&` chain does not hide it: that never starts when this step fails.
  return (
    passesOn(step) &&
    steps.slice(index + 1, -1).every((later) => passesOn(later) || (later.next === "|" && step.next !== "|"))
  );
}

/** The program and its first word, as in `go test`, by which two commands count as alike. */
export function family(command: string): string {
  const words = (parseSteps(command)[0]?.program ?? "").split(" ");
  const named = /^(?:run|exec)$/.test(words[1] ?? "") ? 3 : /^[a-z][\w:-]*$/.test(words[1] ?? "") ? 2 : 1;
  return words.slice(0, named).join(" ");
}
