import { contentText, type Fields, fields, flatten, list, string, tagged } from "../../text/json.ts";
import type { Call, Outcome, TaskChange } from "../../transcript/event.ts";
import { inFolder, remember, settle, toolName, unrun } from "../calls.ts";
import type { Context, OpenCall } from "./state.ts";
import { endJob, jobStatus } from "./words.ts";

const TOOL_KINDS = new Map<string, Call["tool"]>([
  ["Bash", "shell"],
  ["bash", "shell"],
  ["PowerShell", "shell"],
  ["Read", "read"],
  ["Edit", "edit"],
  ["MultiEdit", "edit"],
  ["Write", "edit"],
  ["NotebookEdit", "edit"],
]);
/** The first of these that a call has says what it is about. */
const SUBJECT_KEYS = [
  "command",
  "file_path",
  "notebook_path",
  "skill",
  "pattern",
  "url",
  "query",
  "subject",
  "description",
];

const PLAN_FILE = /[\\/]\.claude[\\/]plans[\\/][^\\/]+\.md$/;
const REFUSAL = /^The user doesn't want to (?:proceed with this tool use|take this action)/;
const REFUSAL_WORDS =
  /(?:the user said|reason for the rejection): ?\n?([\s\S]*?)(?:\n\nNote: The user's next message[\s\S]*)?$/;
/** Calls that the host called off. They say nothing about the attempt. */
const CALLED_OFF = /^(?:<tool_use_error>(?:Sibling tool call errored|Cancelled)|\[Request interrupted)/;
/** Calls that a rule, a hook or the host's own checks stopped before they ran. */
const BLOCKED = /^(?:<tool_use_error>|Permission (?:to use|for this)|PreToolUse:|Claude requested permissions)/;
const ANSWER_PAIR = /"([^"\n]+)"="([^"]*)"/g;

function todos(items: unknown): TaskChange[] {
  return list(items)
    .map(fields)
    .map((todo, index) => ({
      id: string(todo.id) || String(index + 1),
      text: string(todo.content),
      status: string(todo.status),
    }))
    .filter(({ text }) => text);
}

/** What the result will need of the input, beyond the call's subject. */
function detailOf(name: string, input: Fields): string {
  if (name === "TaskUpdate") return [input.taskId, input.status, input.subject].map(string).join("\n");
  return string(input.task_id) || string(input.shell_id) || string(input.to) || string(input.description);
}

export function readCall({ state, emit, line }: Context, block: Fields, folder = ""): void {
  const name = toolName(string(block.name));
  const input = fields(block.input);
  const rawInput = flatten(input);
  const subjectKey = SUBJECT_KEYS.find((key) => string(input[key]));
  const call: Call = {
    tool: TOOL_KINDS.get(name) ?? "other",
    name,
    subject: subjectKey ? string(input[subjectKey]) : rawInput,
    line,
  };
  const detail = call.tool === "shell" ? folder : detailOf(name, input);
  remember(state.calls, { id: string(block.id), call, detail });
  emit({ kind: "call", call, rawInput });

  if (name === "TodoWrite") emit({ kind: "tasks", whole: true, tasks: todos(input.todos) });
  else if (name === "ExitPlanMode") {
    emit({ kind: "plan", status: "proposed", path: string(input.planFilePath), text: string(input.plan) });
  } else if (name === "AskUserQuestion") {
    emit({
      kind: "question",
      text: list(input.questions)
        .map((asked) => string(fields(asked).question))
        .join(" "),
    });
  }
}

function readAnswers({ emit }: Context, result: Fields, output: string): void {
  const pairs = result.answers
    ? Object.entries(fields(result.answers))
    : [...output.matchAll(ANSWER_PAIR)].map((pair) => pair.slice(1));
  for (const [question, answer] of pairs)
    emit({ kind: "user", via: "answer", text: flatten(answer), about: string(question) });
}

function readWorker(context: Context, { call, detail }: OpenCall, result: Fields, output: string): void {
  const { emit } = context;
  const worker = (id: string, type: "agent" | "shell", label: string, status: unknown): void => {
    if (id) emit({ kind: "worker", id, type, label, status: jobStatus(status) });
  };
  const task = fields(result.task);
  switch (call.name) {
    case "Task":
    case "Agent":
    case "Workflow": {
      const id =
        string(result.agentId) || string(result.taskId) || /agentId: (\w+)/.exec(output)?.[1] || `L${call.line}`;
      const status = result.status ?? (output.startsWith("Async agent launched") ? "running" : "completed");
      worker(id, "agent", detail || string(result.summary), status);
      if (status === "completed") emit({ kind: "report", from: id, text: contentText(result.content) || output });
      break;
    }
    case "Monitor":
      worker(string(result.taskId), "shell", call.subject, "running");
      break;
    case "TaskStop":
    case "KillShell":
    case "KillBash":
      worker(detail, "shell", "", "stopped");
      break;
    case "TaskOutput":
    case "BashOutput":
      endJob(context, detail, task.exitCode ?? result.exitCode, string(task.output ?? result.stdout));
      worker(detail, "shell", "", task.status ?? result.status ?? tagged(output, "status"));
      break;
    case "SendMessage":
      if (/\bresum(?:ed|ing)\b/i.test(output)) worker(string(result.resumedAgentId) || detail, "agent", "", "running");
      break;
  }
}

/** What a call that went through did to the thread's state. */
function readEffects(context: Context, open: OpenCall, result: Fields, output: string): void {
  const { emit, state } = context;
  const { call, detail } = open;
  if (call.tool === "edit") {
    const created = result.type === "create" || output.startsWith("File created");
    emit({ kind: "file", path: call.subject, change: created ? "created" : "edited" });
    // An edit may only tick off a step of a plan that was approved long ago.
    const isPlan = call.subject === state.planPath || PLAN_FILE.test(call.subject);
    const drafting = isPlan && (state.planning || call.name === "Write");
    if (drafting) emit({ kind: "plan", status: "draft", path: call.subject, text: string(result.content) });
    return;
  }
  switch (call.name) {
    case "TaskCreate": {
      const id = string(fields(result.task).id) || /Task #(\w+)/.exec(output)?.[1] || "";
      emit({ kind: "tasks", whole: false, tasks: [{ id, text: call.subject, status: "pending" }] });
      break;
    }
    case "TaskUpdate": {
      const [id = "", status = "", text = ""] = detail.split("\n");
      if (result.success !== false) emit({ kind: "tasks", whole: false, tasks: [{ id, text, status }] });
      break;
    }
    case "TaskList": {
      // Subagents and other sessions can change the same list.
      const listed = list(result.tasks).map(fields);
      const tasks = listed.map(({ id, subject, status }) => ({
        id: string(id),
        text: string(subject),
        status: string(status),
      }));
      if (Array.isArray(result.tasks)) emit({ kind: "tasks", whole: true, tasks });
      break;
    }
    case "EnterPlanMode":
      setPlanning(context, true);
      break;
    case "ExitPlanMode":
      emit({ kind: "plan", status: "approved", path: string(result.filePath), text: string(result.plan) });
      setPlanning(context, false);
      break;
    case "Skill":
      emit({ kind: "skill", name: call.subject });
      break;
    case "AskUserQuestion":
      readAnswers(context, result, output);
      break;
    default:
      readWorker(context, open, result, output);
  }
}

export function setPlanning({ state, emit }: Context, planning: boolean): void {
  if (state.planning !== planning) emit({ kind: "mode", planning });
  state.planning = planning;
}

/** The user's words, possibly none, if it was the user who refused the call. */
function refusalWords(record: Fields, output: string): string | undefined {
  const permission = fields(record.permissionDecision);
  if (typeof record.userFeedback === "string") return record.userFeedback;
  // A call that was allowed to run wrote its own error, whatever that looks like.
  if (permission.decision === "accept") return undefined;
  if (REFUSAL.test(output)) return REFUSAL_WORDS.exec(output)?.[1]?.trim() ?? "";
  if (permission.source === "user_reject") return record.holdsPersonsWords === true ? output : "";
  return undefined;
}

export function readResult(context: Context, block: Fields, record: Fields): void {
  const { state, emit, line } = context;
  const open = settle(state.calls, string(block.tool_use_id));
  const call: Call = open?.call ?? { tool: "other", name: "tool", subject: "", line };
  const rawOutput = contentText(block.content ?? block.output);
  const result = fields(record.toolUseResult);
  const done = (outcome: Outcome, of = call, exit?: number): void =>
    emit({ kind: "result", call: of, outcome, exit, rawOutput });
  const placed = call.tool === "shell" ? inFolder(call, open?.detail ?? "", state.cwd) : call;

  if (block.is_error === true) {
    const words = refusalWords(record, rawOutput);
    const exit = /^Exit code (\d+)/.exec(rawOutput)?.[1];
    if (record.toolCallEnded === "stopped_during_run" || CALLED_OFF.test(rawOutput)) done("unknown", unrun(call));
    else if (words === undefined) {
      if (record.toolDenialKind || BLOCKED.test(rawOutput)) done("failed", unrun(call));
      else done("failed", placed, exit === undefined ? undefined : Number(exit));
    } else {
      done("refused", placed);
      if (call.name === "ExitPlanMode") emit({ kind: "plan", status: "rejected", path: "", text: "" });
      if (words) emit({ kind: "user", via: "refusal", text: words, about: `${call.name} ${call.subject}` });
    }
  } else if (call.tool === "shell") {
    const id = string(result.backgroundTaskId) || /^Command running in background with ID: (\w+)/.exec(rawOutput)?.[1];
    if (id || result.interrupted === true) done("unknown", unrun(call));
    // The host reports some exits of 1 as success, with an interpretation in place of the code.
    else if (result.returnCodeInterpretation) done("unknown", placed);
    else done("ok", placed, 0);
    if (!id) return;
    remember(state.jobs, { id, call: placed });
    emit({ kind: "worker", id, type: "shell", label: call.subject, status: "running" });
  } else {
    done("ok");
    if (open) readEffects(context, open, result, rawOutput);
  }
}
