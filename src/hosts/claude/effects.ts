import { contentText, type Fields, fields, flatten, list, string, tagged } from "../../text/json.ts";
import type { Context, OpenCall } from "./state.ts";
import { endTeam, startTeammate, wakeTeammates } from "./teams.ts";
import { endJob, jobStatus } from "./words.ts";

const PLAN_FILE = /[\\/]\.claude[\\/]plans[\\/][^\\/]+\.md$/;
/** What the host adds to a subagent's report, and all there is when it gave none. */
const REPORT_FOOTER = /(?:^|\n)agentId: \w+ \([\s\S]*/;
const ANSWER_PAIR = /"([^"\n]+)"="([^"]*)"/g;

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
      if (result.status === "teammate_spawned" && string(result.name)) {
        startTeammate(context, string(result.name), detail);
        break;
      }
      const id =
        string(result.agentId) || string(result.taskId) || /agentId: (\w+)/.exec(output)?.[1] || `L${call.line}`;
      const status = result.status ?? (output.startsWith("Async agent launched") ? "running" : "completed");
      worker(id, "agent", detail || string(result.summary), status);
      const text = contentText(result.content) || output.replace(REPORT_FOOTER, "");
      if (status === "completed" && text) emit({ kind: "report", from: id, text });
      break;
    }
    case "TeamDelete":
      if (result.success === true && result.team_name) endTeam(context);
      break;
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
      wakeTeammates(context, result);
      if (/\bresum(?:ed|ing)\b/i.test(output)) worker(string(result.resumedAgentId) || detail, "agent", "", "running");
      break;
  }
}

/** What a call that went through did to the thread's state. */
export function readEffects(context: Context, open: OpenCall, result: Fields, output: string): void {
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
