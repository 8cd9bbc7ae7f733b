import { type Fields, fields, flatten, list, string } from "../../text/json.ts";
import type { Call, TaskChange } from "../../transcript/event.ts";
import { remember, toolName } from "../calls.ts";
import type { Context } from "./state.ts";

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

/** A call's record may be written after it has run, and then has the folder that its own `cd` went to. */
const startedIn = (command: string, recorded: string, before: string): string =>
  before && /\bcd /.test(command) ? before : recorded;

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
  const detail = call.tool === "shell" ? startedIn(call.subject, folder, state.lastCwd) : detailOf(name, input);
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
