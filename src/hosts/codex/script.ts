import { parseJson } from "../../text/json.ts";
import type { TaskChange } from "../../transcript/event.ts";

/** In code mode each action is JavaScript. These read its plain literals, and never run it. */

const LITERAL = String.raw`("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\x60[^\x60]*\x60)`;
const COMMAND = new RegExp(String.raw`\bcmd["']?\s*:\s*${LITERAL}`, "g");
const FOLDER = new RegExp(String.raw`\bworkdir["']?\s*:\s*${LITERAL}`);
const STEP = new RegExp(String.raw`\bstep["']?\s*:\s*${LITERAL}\s*,\s*["']?status["']?\s*:\s*${LITERAL}`, "g");
const POLL = /\btools\.write_stdin\(\s*\{[^}]{0,200}?session_id["']?\s*:\s*(\d+)/g;
/** What lets a script print its results in another order than it made its calls, or make other calls than it spells. */
const REORDERS = /\basync\b|\.(?:then|reverse|sort|filter)\(|\b(?:if|while) ?\(/;
const STRINGS = new RegExp(LITERAL, "g");

function unquote(literal = ""): string {
  const parsed = parseJson(literal);
  return typeof parsed === "string" ? parsed : literal.slice(1, -1).replace(/\\(['\\])/g, "$1");
}

export function scriptCommands(script: string): string[] {
  if (!script.includes("exec_command")) return [];
  const literals = Array.from(script.matchAll(COMMAND), (match) => match[1] ?? "");
  // A template with a placeholder is not the command that ran.
  return literals.filter((literal) => !(literal.startsWith("`") && literal.includes("${"))).map(unquote);
}

export function scriptFolder(script: string): string {
  const literal = FOLDER.exec(script)?.[1];
  return literal && !literal.includes("${") ? unquote(literal) : "";
}

export function scriptPlan(script: string): TaskChange[] {
  if (!script.includes("update_plan(")) return [];
  return Array.from(script.matchAll(STEP), (match, index) => ({
    id: String(index + 1),
    text: unquote(match[1]),
    status: unquote(match[2]),
  }));
}

const printsInOrder = (script: string): boolean => !REORDERS.test(script.replace(STRINGS, ""));

/** The folder of each of several commands, or none if their results cannot be told apart. */
export function scriptFolders(script: string): string[] {
  return printsInOrder(script) ? script.split("tools.exec_command(").slice(1).map(scriptFolder) : [];
}

/** The sessions that the script polls, with spaces between them. */
export function scriptPolls(script: string): string {
  const sessions = Array.from(script.matchAll(POLL), (match) => match[1]);
  return sessions.slice(0, sessions.length > 1 && printsInOrder(script) ? undefined : 1).join(" ");
}
