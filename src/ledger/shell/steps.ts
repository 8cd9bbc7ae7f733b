import { posix } from "node:path";
import { oneLine } from "../../text/shorten.ts";
import { kindOf, programOf, type StepKind } from "./programs.ts";
import { tokensOf } from "./tokens.ts";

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
  /** The variables that the line has exported by then, each with a space after it. */
  exported: string;
  /** The operator after it: `&&`, `||`, `|`, `&` or `;`. */
  next: string;
  /** In a loop or a branch, or after `||`, it may not have run at all. After `!`, the line says as little of it. */
  conditional: boolean;
  /** Whether the line passes only if this step does. Behind a pipe, `;` or `||` it passes anyway. */
  decides: boolean;
}

const HEREDOC = /(?<!<)<<-?\s*["'\\]?([A-Za-z_][\w-]*)/;
const OPERATORS = new Map(
  Object.entries({ "&&": "&&", "||": "||", "|": "|", "|&": "|", "&": "&", ";": ";", "\n": ";" }),
);
const CLOSING_REDIRECTS = /(?: (?:\d?>&\d|[\d&]?>>? ?(?:[^ "'>]+|"[^">]*"|'[^'>]*')))+$/;
const KEYWORDS = /^(?:(?:[{!]|do|then|else|elif|if|while|until)(?: |$))+/;
const OPENS_BLOCK = /^(?:(?:do|then|else) )?(?:\{|if|while|until|for|case|select)(?: |$)/;
const CLOSES_BLOCK = /^(?:\}|fi|done|esac)(?: |$)/;
const CHANGES_FOLDER = /^(?:cd|pushd|popd|Set-Location)(?: -[-PL])?(?: |$)/;
const WORD = /(?:"(?:[^"\\]|\\[\s\S])*"|"[^"]*"|'[^']*'|\\["']|[^\s"'])+/g;
const INNER_SHELL = /^\s*(?:ba|z)?sh -l?c (?:'([^']*)'|"([^"\\]*)")\s*$/;
const EXPORTS = /^export(?: \w+=(?:"[^"]*"|'[^']*'|[^\s"'(]*))+$/;
const PIPEFAIL = /^set [-+].*pipefail/;
const ERREXIT = /^set [-+](?:[a-z]*e|o errexit)/;
const ECHOES_EXIT = /^echo ["']?([^"'$]*)\$\?/;
const ECHOES_FIRST_EXIT = /^echo ["']?([^"'$]*)\$\{PIPESTATUS\[0\]\}/;
const FAMILY = /^\S*(?: (?:run|exec) \S+| [a-z][\w:-]*(?!\S))?/;
const MAX_COMMAND_CHARS = 20_000;
const MAX_REMEMBERED = 4000;
const MAX_REMEMBERED_CHARS = 2000;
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

export const wordsOf = (text: string): string[] => text.match(WORD) ?? [];
export const unquoted = (word: string): string => word.replace(/["']/g, "");

interface Scope extends Pick<Step, "folder" | "exported"> {
  /** The folders that it has left, for `cd -` and `popd`. */
  left: string[];
  /** Open loops and branches. */
  blocks: number;
}

function changeFolder(scope: Scope, program: string): void {
  const target = unquoted(program.replace(CHANGES_FOLDER, ""))
    .replaceAll("\\ ", " ")
    .replace(/^\$\{?HOME\b\}?/, "~");
  const { folder, left } = scope;
  if (target === "-" || program === "popd") scope.folder = left.pop() ?? "$OLDPWD";
  else scope.folder = /^(?:[/~$`]|[A-Za-z]:[\\/]|$)/.test(target) ? target || "~" : posix.join(folder, target);
  if (program !== "popd") left.push(folder);
}

function toStep(typed: string, next: string, scope: Scope, earlier: Step | undefined): Step {
  const spaced = oneLine(typed);
  if (OPENS_BLOCK.test(spaced)) scope.blocks++;
  const conditional = scope.blocks > 0 || earlier?.next === "||" || spaced.startsWith("! ");
  if (scope.blocks > 0 && CLOSES_BLOCK.test(spaced)) scope.blocks--;
  const bare = spaced.replace(KEYWORDS, "");
  const redirects = (bare.includes(">") && CLOSING_REDIRECTS.exec(bare)?.[0]) || "";
  const text = bare.slice(0, bare.length - redirects.length);
  const program = programOf(text);
  if (CHANGES_FOLDER.test(program)) changeFolder(scope, program);
  const { folder, exported } = scope;
  if (EXPORTS.test(text)) scope.exported += `${text.slice("export ".length)} `;
  return {
    text,
    redirects,
    program,
    kind: kindOf(program),
    folder,
    exported,
    next,
    conditional,
    decides: !conditional,
  };
}

function splitSteps(command: string): Step[] {
  const steps: Step[] = [];
  const scope: Scope = { folder: "", exported: "", left: [], blocks: 0 };
  const subshells: { first: number; outer: Scope }[] = [];
  /** The steps of a subshell that has just closed. The operator after it is theirs. */
  let closed: Step[] = [];
  /** Open brackets within a step: a substitution, the body of a function or a PowerShell block. */
  let depth = 0;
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
  for (const token of SYNTAX.test(command) ? tokensOf(command) : [command]) {
    const operator = depth === 0 && token.length < 3 ? OPERATORS.get(token) : undefined;
    if (operator) end(operator);
    else if (token === "(" && !typed.trim()) subshells.push({ first: steps.length, outer: { ...scope } });
    else if (token === ")" && depth === 0 && subshells.length > 0) {
      end(";");
      const { first, outer } = subshells.pop() as (typeof subshells)[number];
      closed = steps.slice(first);
      Object.assign(scope, outer);
    } else if (!token.startsWith("#") || /\S$/.test(typed)) {
      if (token === "(" || (token === "{" && typed.trim().replace(KEYWORDS, ""))) depth++;
      else if (depth > 0 && (token === ")" || token === "}")) depth--;
      typed += token === "\\\n" ? " " : token;
    }
  }
  end(";");
  return steps;
}

/** From the last step back, works out whose failure would have reached the end of the line. */
function markDeciding(steps: readonly Step[]): void {
  const settings = steps.filter(({ text }) => text.startsWith("set "));
  const isOn = (option: RegExp, index: number): boolean =>
    settings.findLast((step) => steps.indexOf(step) < index && option.test(step.text))?.text[4] === "-";
  let pipeline = true;
  let list = true;
  for (let index = steps.length - 1; index >= 0; index--) {
    const step = steps[index] as Step;
    const after = steps[index + 1];
    if (step.next === "|") step.decides &&= pipeline && isOn(PIPEFAIL, index);
    else {
      // `set -e` acts only on the last command of an `&&` list.
      if (step.next !== "&&") list = step.next === "||" ? /^exit(?! 0)\b/.test(after?.text ?? "") : !after;
      if (step.next === "&") list = false;
      pipeline = list || (step.next === ";" && isOn(ERREXIT, index));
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

/** A step and those that its output is piped through. */
export function pipelineFrom(steps: readonly Step[], step: Step): Step[] {
  const rest = steps.slice(steps.indexOf(step));
  return rest.slice(0, rest.findIndex(({ next }) => next !== "|") + 1 || undefined);
}

/** The exit status of a step that the next one printed, as in `npm test; echo "exit=$?"`. */
export function echoedExit(steps: readonly Step[], step: Step, output: string): number | undefined {
  const index = steps.indexOf(step);
  const piped = pipelineFrom(steps, step);
  const echo = piped.at(-1)?.next === ";" && !step.conditional ? steps[index + piped.length]?.text : undefined;
  const label = (piped.length > 1 ? ECHOES_FIRST_EXIT : ECHOES_EXIT).exec(echo ?? "")?.[1]?.trim();
  // After `a && b` it may be the status of either, and one label used twice cannot be told apart.
  const before = steps[index - 1];
  if (!label || (before?.next === "&&" && before.kind !== "inspection")) return undefined;
  if (piped.length > 1 && before?.next === "|") return undefined;
  const [, printed, again] = output.split(label);
  const status = again === undefined ? /^ ?(\d+)/.exec(printed ?? "")?.[1] : undefined;
  return status === undefined ? undefined : Number(status);
}

/** The program and its first word, as in `go test`, by which two commands count as alike. */
export const familyOf = (program: string): string => FAMILY.exec(program)?.[0] ?? "";

export function family(command: string): string {
  return familyOf(parseSteps(command).at(-1)?.program ?? "");
}
