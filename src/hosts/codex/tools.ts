import { resolve } from "node:path";
import { contentText, type Fields, fields, flatten, isFields, list, parseJson, string } from "../../text/json.ts";
import type { Call, FileChange, Outcome } from "../../transcript/event.ts";
import { inFolder, remember, settle, toolName, UNNAMED } from "../calls.ts";
import { readBatch } from "./batches.ts";
import { scriptCommands, scriptFolder, scriptPlan, scriptPolls } from "./script.ts";
import {
  commandLine,
  finishCommand,
  outcomeOf,
  parsePrinted,
  parseShellOutput,
  readPoll,
  withoutErrorLabel,
} from "./shell.ts";
import type { Context, OpenCall } from "./state.ts";
import { readAgentCall } from "./workers.ts";

const SHELL_TOOLS = new Set([
  "exec_command",
  "shell",
  "shell_command",
  "local_shell",
  "container.exec",
  "run_shell_command",
]);
/** The first of these that a call has says what it is about. */
const SUBJECT_KEYS = ["session_id", "cell_id", "target", "id", "message", "path", "query"];
const PATCHED_FILE = /^\*\*\* (?:Add|Update|Delete) File: (.+)$/gm;
const PATCH_RESULT = /^([AMD]) (.+)$/gm;
const CHANGES: Readonly<Record<string, FileChange>> = { A: "created", add: "created", D: "deleted", delete: "deleted" };
const TOOL_ERROR = /^(?:.{0,40}\b(?:failed|error)\b|unsupported call|agent thread limit)/i;
/** A script that runs no command, and tools that only look around. */
const MINOR_TOOLS = new Set(["exec", "view_image", UNNAMED]);

const failedCall = (call: Call): Call => (MINOR_TOOLS.has(call.name) ? { ...call, slip: "minor" } : call);

function readFile({ state, emit }: Context, path: string, change: string): void {
  const absolute = state.cwd.startsWith("/") ? resolve(state.cwd, path) : path;
  emit({
    kind: "file",
    path: absolute,
    change: Object.hasOwn(CHANGES, change) ? (CHANGES[change] as FileChange) : "edited",
  });
}

/** A `FileChange` item or a `patch_apply_end` event. In code mode it is the only account of an edit. */
export function readChanges(context: Context, item: Fields): void {
  const open = context.state.calls.find(({ id }) => id === (item.call_id ?? item.id));
  const applied = item.success !== false && (item.status ?? "completed") === "completed";
  if (!applied) return;
  if (open?.call.tool === "edit") open.reported = true;
  for (const [path, change] of Object.entries(fields(item.changes))) {
    const moved = string(fields(change).move_path);
    if (moved) readFile(context, path, "delete");
    readFile(context, moved || path, string(fields(change).type));
  }
}

function describeCall(name: string, input: Fields, rawInput: string, line: number): Call {
  if (SHELL_TOOLS.has(name)) return { tool: "shell", name, subject: commandLine(input.cmd ?? input.command), line };
  if (name === "apply_patch") {
    const patch = string(input.patch ?? input.input) || rawInput;
    const rawPaths = Array.from(patch.matchAll(PATCHED_FILE), ([, path = ""]) => path);
    return { tool: "edit", name, subject: rawPaths.join(", "), rawPaths, line };
  }
  const polled = name === "exec" ? scriptPolls(rawInput) : undefined;
  if (polled) return { tool: "other", name: "write_stdin", subject: polled, line };
  const subjectKey = SUBJECT_KEYS.find((key) => input[key] !== undefined);
  return { tool: "other", name, subject: subjectKey ? flatten(input[subjectKey]) : rawInput, line };
}

export function readCall({ state, emit, line }: Context, item: Fields): void {
  const name = toolName(string(item.name ?? fields(item.function).name) || string(item.type).replace(/_call$/, ""));
  const given = item.arguments ?? item.action;
  const input = fields(typeof given === "string" ? parseJson(given) : given);
  const rawInput = SHELL_TOOLS.has(name) ? "" : string(item.input) || flatten(input);
  const call = describeCall(name, input, rawInput, line);
  const scripted = name === "exec" ? scriptCommands(rawInput) : [];
  const commands: Call[] =
    call.tool === "shell" ? [call] : scripted.map((subject) => ({ tool: "shell", name, subject, line }));
  const folder = scripted.length === 1 ? scriptFolder(rawInput) : string(input.workdir);
  if (item.type !== "web_search_call")
    remember(state.calls, { id: string(item.call_id), call, commands: [...commands], folder, reported: false });
  for (const command of commands) emit({ kind: "call", call: command, rawInput: "" });
  if (commands.length === 0) emit({ kind: "call", call, rawInput });

  const steps = list(name === "update_plan" ? input.plan : [])
    .map(fields)
    .map((step, index) => ({ id: String(index + 1), text: string(step.step), status: string(step.status) }));
  const tasks = name === "exec" ? scriptPlan(rawInput) : steps;
  if (tasks.length > 0) emit({ kind: "tasks", whole: true, tasks });
  if (name.startsWith("request_user_input")) {
    emit({
      kind: "question",
      text: list(input.questions)
        .map((asked) => string(fields(asked).question ?? fields(asked).title))
        .join(" "),
    });
  }
}

/** A `verified_answer` record, which comes before the call's output and has the questions in full. */
export function readVerifiedAnswers({ state, emit }: Context, record: Fields): void {
  const open = state.calls.find(({ id }) => id === record.call_id);
  if (open) open.reported = true;
  for (const { question, answer } of list(record.questions).map(fields)) {
    emit({ kind: "user", via: "answer", text: string(answer), about: string(question).split("\n")[0] ?? "" });
  }
}

function readAnswers({ emit }: Context, { call }: OpenCall, output: Fields): void {
  const questions = call.subject.match(/(?<=^question: ).*/gm) ?? [];
  Object.values(fields(output.answers)).forEach((given, index) => {
    emit({ kind: "user", via: "answer", text: flatten(fields(given).answers), about: questions[index] ?? "" });
  });
}

function readPatchOutput(context: Context, { call, reported }: OpenCall, rawOutput: string): void {
  const output = parseShellOutput(rawOutput);
  const applied = reported || output.text.startsWith("Success.");
  const outcome: Outcome = applied ? "ok" : outcomeOf({ ...output, exit: 1 });
  context.emit({ kind: "result", call, outcome, exit: undefined, rawOutput: withoutErrorLabel(output.text) });
  if (!applied || reported) return;
  for (const [, change = "", path = ""] of output.text.matchAll(PATCH_RESULT)) readFile(context, path, change);
}

function readShellOutput(context: Context, open: OpenCall, rawOutput: string): void {
  const { call, folder, reported } = open;
  // Older models apply a patch through the shell.
  if (/^apply_?patch\b/.test(call.subject))
    readPatchOutput(
      context,
      { ...open, reported: false, call: describeCall("apply_patch", {}, call.subject, call.line) },
      rawOutput,
    );
  else if (!reported) {
    const output = parseShellOutput(rawOutput);
    if (output.exit !== undefined) remember(context.state.told, { id: open.id });
    finishCommand(context, inFolder(call, folder, context.state.cwd), output);
  }
}

function readScriptOutput(context: Context, open: OpenCall, rawOutput: string): void {
  const { state, emit } = context;
  const cell = /^Script running with cell ID (\w+)/.exec(rawOutput)?.[1];
  if (cell) {
    remember(state.cells, { ...open, id: cell });
    return;
  }
  const printed = parseShellOutput(rawOutput).text.trim();
  const threw = rawOutput.startsWith("Script failed");
  const [only, ...others] = open.commands;
  const { goal } =
    printed.startsWith('{"goal"') && open.call.subject.includes("_goal(")
      ? fields(parseJson(printed))
      : { goal: undefined };
  if (isFields(goal)) emit({ kind: "goal", text: string(goal.objective), status: string(goal.status) });
  if (open.call.name === "write_stdin") readPoll(context, open.call, parsePrinted(printed, "", threw));
  else if (only && others.length === 0)
    finishCommand(context, inFolder(only, open.folder, state.cwd), parsePrinted(printed, open.call.subject, threw));
  else if (threw && printed.includes("apply_patch verification failed")) {
    const patch = open.call.subject.replaceAll("\\n", "\n");
    readPatchOutput(
      context,
      { ...open, reported: false, call: describeCall("apply_patch", {}, patch, open.call.line) },
      printed,
    );
  } else if (only || !open.reported) {
    // What a script prints cannot be told apart by command.
    for (const call of others) emit({ kind: "result", call, outcome: "unknown", exit: undefined, rawOutput: "" });
    const failed = !only && threw;
    emit({
      kind: "result",
      call: failed ? failedCall(open.call) : (only ?? open.call),
      outcome: failed ? "failed" : "unknown",
      exit: undefined,
      rawOutput: threw ? withoutErrorLabel(printed) : printed,
    });
  }
}

export function readOutput(context: Context, item: Fields): void {
  const { state, emit } = context;
  const given = item.output ?? item.result;
  const rawOutput = isFields(given) ? flatten(given) : contentText(given);
  const open = settle(state.calls, string(item.call_id));
  if (!open) return;
  const { call } = open;
  const script = call.name === "wait" ? settle(state.cells, call.subject) : open;
  if (script && readBatch(context, script, given)) return;
  if (script && rawOutput.startsWith("Script ")) readScriptOutput(context, script, rawOutput);
  else if (call.tool === "shell") readShellOutput(context, open, rawOutput);
  else if (call.tool === "edit") readPatchOutput(context, open, rawOutput);
  else if (call.name === "write_stdin") readPoll(context, call, parseShellOutput(rawOutput));
  else {
    const output = fields(rawOutput.startsWith("{") ? parseJson(rawOutput) : undefined);
    const failed = !rawOutput.startsWith("{") && TOOL_ERROR.test(rawOutput);
    emit({
      kind: "result",
      call: failed ? failedCall(call) : call,
      outcome: failed ? "failed" : "ok",
      exit: undefined,
      rawOutput,
    });
    if (call.name === "request_user_input" && !open.reported) readAnswers(context, open, output);
    if (call.name.endsWith("_goal") && isFields(output.goal))
      emit({ kind: "goal", text: string(output.goal.objective), status: string(output.goal.status) });
    readAgentCall(context, call.name, call.subject, output, failed);
  }
}
