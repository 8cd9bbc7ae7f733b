import { type Fields, fields, isFields, list, string } from "../../text/json.ts";
import type { WorkerStatus } from "../../transcript/event.ts";
import type { Context } from "./state.ts";

const AGENT_STATUSES = new Map<string, WorkerStatus>([
  ["pending_init", "running"],
  ["started", "running"],
  ["running", "running"],
  ["completed", "finished"],
  ["errored", "failed"],
  ["failed", "failed"],
  ["interrupted", "stopped"],
  ["shutdown", "stopped"],
  ["closed", "stopped"],
  ["not_found", "stopped"],
]);

/** A status is a word, or an object such as `{ "completed": "the agent's report" }`. */
export function readAgentStatus({ emit }: Context, id: string, state: unknown, withReport: boolean): void {
  const [word, report] = isFields(state) ? (Object.entries(state)[0] ?? []) : [state];
  const status = AGENT_STATUSES.get(string(word));
  if (!id || id === "/root" || !status) return;
  emit({ kind: "worker", id, type: "agent", label: "", status });
  if (withReport && string(report)) emit({ kind: "report", from: id, text: string(report) });
}

export function readAgentStatuses(context: Context, states: unknown): void {
  for (const [id, state] of Object.entries(fields(states))) readAgentStatus(context, id, state, false);
}

/** What the output of a call says about subagents. `subject` is the task given, or the agent addressed. */
export function readAgentCall(context: Context, name: string, subject: string, output: Fields, failed: boolean): void {
  if (failed) return;
  switch (name) {
    case "spawn_agent": {
      const id = string(output.agent_id ?? output.task_name);
      // With the real service the task may be a cipher, which is one long word.
      const label = /^[!-~]{40,}$/.test(subject) ? "" : subject;
      if (id) context.emit({ kind: "worker", id, type: "agent", label, status: "running" });
      break;
    }
    case "wait":
    case "wait_agent":
      readAgentStatuses(context, output.status);
      break;
    case "list_agents":
      for (const agent of list(output.agents).map(fields))
        readAgentStatus(context, string(agent.agent_name), agent.agent_status, false);
      break;
    case "followup_task":
    case "send_input":
      readAgentStatus(context, agentId(subject), "running", false);
      break;
    case "close_agent":
      readAgentStatus(
        context,
        agentId(subject),
        fields(output.previous_status).completed === undefined ? "closed" : "completed",
        false,
      );
      break;
  }
}

/** A child may be addressed by its bare name, while its reports carry its path. */
function agentId(target: string): string {
  return /^\w+$/.test(target) ? `/root/${target}` : target;
}
