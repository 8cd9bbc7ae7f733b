import { posix } from "node:path";
import { kindOf, programOf, type StepKind } from "./programs.ts";

/** Reads a command line for what it ran and whose exit status it returned. It never runs anything. */

export interface Step {
  /** The command as typed, without its closing redirections. */
  text: string;
  redirects: string;
  /** The same from its program on, past variables and wrappers such as `env` and `npx`. */
  program: string;
  kind: StepKind;
  /** Where the line's own `cd`s have led, or "". */
  folder: string;
  /** The operator after it: `&&`, `||`, `|`, `&` or `;`. */
  next: string;
  /** In a loop or a branch, or after `||`: it may not have run at all. */
  conditional: boolean;
  /** Whether the line passes only if this step does. Behind a pipe, `;` or `||` it passes anyway. */
  decides: boolean;
}

const HEREDOC = /(?<!<)<<-?\s*["'\\]?([A-Za-z_][\w-]*)/;
const TOKEN = /"(?:[^"\\]|\\[\s\S])*"|'[^']*'|(?<!\S)#.*|\\[\s\S]|>&|&>|&&|\|[|&]?|[^"'\\;|&\n>()#]+|[\s\S]/g;
const OPERATORS = new Map(
  Object.entries({ "&&": "&&", "||": "||", "|": "|", "|&": "|", "&": "&", ";": ";", "\n": ";" }),
);
const CLOSING_REDIRECTS = /(?: (?:\d?>&\d|[\d&]?>>? ?(?:[^ "'>]+|"[^">]*"|'[^'>]*')))+$/;
const KEYWORDS = /^(?:(?:[{!]|do|then|else|elif|if|while|until)(?: |$))+/;
const OPENS_BLOCK = /^(?:(?:do|then|else) )?(?:\{|if|while|until|for|case|select)(?: |$)|\) ?\{(?: |$)/;
const CLOSES_BLOCK = /^(?:\}|fi|done|esac)(?: |$)/;
const CHANGES_FOLDER = /^(?:cd|pushd) (?:"([^"]+)"|'([^']+)'|(\S+))$/;
const INNER_SHELL = /^\s*(?:ba|z)?sh -l?c (?:'([^']*)'|"([^"\\]*)")\s*$/;
const MAX_COMMAND_CHARS = 20_000;
const MAX_REMEMBERED = 200;
const MAX_REMEMBERED_CHARS = 500;
/** Anything but plain words, for which a line must be taken apart. */
const SYNTAX = /[;|&\n()#]/;

function withoutHeredocs(command: string): string {
  if (!command.includes("<<")) return command;
  let end: string | undefined;
  const lines = command.split("\n").filter((line) => {
    if (end === undefined) {
      end = HEREDOC.exec(line)?.[1];
      return true;
    }
    if (line.trim() === end) end = undefined;
    return false;
  });
  return lines.join("\n");
}

interface Scope {
  folder: string;
  /** Open loops and branches. */
  blocks: number;
}

function toStep(typed: string, next: string, scope: Scope, earlier: Step | undefined): Step {
  const spaced = typed.replace(/\s{2,}|[^\S ]/g, " ").trim();
  if (OPENS_BLOCK.test(spaced)) scope.blocks++;
  const conditional = scope.blocks > 0 || earlier?.next === "||";
  if (scope.blocks > 0 && CLOSES_BLOCK.test(spaced)) scope.blocks--;
  const bare = spaced.replace(KEYWORDS, "");
  const redirects = (bare.includes(">") && CLOSING_REDIRECTS.exec(bare)?.[0]) || "";
  const text = bare.slice(0, bare.length - redirects.length);
  const program = programOf(text);
  const target = CHANGES_FOLDER.exec(program)?.slice(1).join("");
  if (target) scope.folder = /^[/~$]/.test(target) ? target : posix.join(scope.folder, target);
  const decides = !conditional && !spaced.startsWith("! ");
  return { text, redirects, program, kind: kindOf(program), folder: scope.folder, next, conditional, decides };
}

function splitSteps(command: string): Step[] {
  const steps: Step[] = [];
  const scope: Scope = { folder: "", blocks: 0 };
  const subshells: { first: number; folder: string }[] = [];
  /** The steps of a subshell that has just closed. The operator after it is theirs. */
  let closed: Step[] = [];
  let substitutions = 0;
  let typed = "";
  const end = (next: string): void => {
    const last = closed.at(-1);
    if (last) {
      last.next = next;
      for (const step of closed) step.decides &&= next !== "|" && next !== "&";
    } else if (typed.trim()) steps.push(toStep(typed, next, scope, steps.at(-1)));
    typed = "";
    closed = [];
  };
  for (const token of SYNTAX.test(command) ? (command.match(TOKEN) ?? []) : [command]) {
    const operator = substitutions === 0 && token.length < 3 ? OPERATORS.get(token) : undefined;
    if (operator) end(operator);
    else if (token === "(" && !typed.trim()) subshells.push({ first: steps.length, folder: scope.folder });
    else if (token === ")" && substitutions === 0 && subshells.length > 0) {
      end(";");
      const { first, folder } = subshells.pop() as (typeof subshells)[number];
      closed = steps.slice(first);
      scope.folder = folder;
    } else if (!token.startsWith("#") || /\S$/.test(typed)) {
      if (token === "(") substitutions++;
      if (token === ")" && substitutions > 0) substitutions--;
      typed += token === "\\\n" ? " " : token;
    }
  }
  end(";");
  return steps;
}

/** From the last step back, works out whose failure would have reached the end of the line. */
function markDeciding(steps: readonly Step[]): void {
  const setAt = (option: RegExp): number => {
    const index = steps.findIndex(({ text }) => text.startsWith("set -") && option.test(text));
    return index < 0 ? steps.length : index;
  };
  const [pipefail, errexit] = [setAt(/^set -.*pipefail/), setAt(/^set (?:-[a-z]*e|-o errexit)/)];
  let pipeline = true;
  let list = true;
  for (let index = steps.length - 1; index >= 0; index--) {
    const step = steps[index] as Step;
    const after = steps[index + 1];
    if (step.next === "|") step.decides &&= pipeline && index > pipefail;
    else {
      // `set -e` acts only on the last command of an `&&` list.
      if (step.next !== "&&") list = step.next === "||" ? /^exit(?! 0)\b/.test(after?.text ?? "") : !after;
      if (step.next === "&") list = false;
      pipeline = list || (step.next === ";" && index > errexit);
      step.decides &&= pipeline;
    }
  }
}

/** Agents repeat their commands, and each open failure is compared with many later ones. */
const parsed = new Map<string, readonly Step[]>();

export function parseSteps(command: string): readonly Step[] {
  const known = parsed.get(command);
  if (known) return known;
  const inner = INNER_SHELL.exec(command)?.slice(1).join("");
  const steps = splitSteps(withoutHeredocs(inner ?? command).slice(0, MAX_COMMAND_CHARS));
  markDeciding(steps);
  if (parsed.size >= MAX_REMEMBERED) parsed.clear();
  if (command.length <= MAX_REMEMBERED_CHARS) parsed.set(command, steps);
  return steps;
}

/** The exit status of a step that the next one printed, as in `npm test; echo "exit=$?"`. */
export function echoedExit(steps: readonly Step[], step: Step, output: string): number | undefined {
  const index = steps.indexOf(step);
  const echo = step.next === ";" && !step.conditional ? steps[index + 1]?.text : undefined;
  const label = /^echo ["']?([^"'$]*)\$\?/.exec(echo ?? "")?.[1]?.trim();
  // After `a && b` it may be the status of either, and one label used twice cannot be told apart.
  const before = steps[index - 1];
  if (!label || (before?.next === "&&" && before.kind !== "inspection")) return undefined;
  const [, printed, again] = output.split(label);
  const status = again === undefined ? /^ ?(\d+)/.exec(printed ?? "")?.[1] : undefined;
  return status === undefined ? undefined : Number(status);
}

/** The program and its first word, as in `go test`, by which two commands count as alike. */
export function familyOf(program: string): string {
  const words = program.split(" ", 3);
  const named = /^(?:run|exec)$/.test(words[1] ?? "") ? 3 : /^[a-z][\w:-]*$/.test(words[1] ?? "") ? 2 : 1;
  return words.slice(0, named).join(" ");
}

export function family(command: string): string {
  return familyOf(parseSteps(command).at(-1)?.program ?? "");
}
