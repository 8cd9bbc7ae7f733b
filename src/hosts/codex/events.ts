import { contentText, type Fields, fields, flatten, number, string } from "../../text/json.ts";
import type { Call } from "../../transcript/event.ts";
import { toolName } from "../calls.ts";
import { readExecution } from "./shell.ts";
import type { Context } from "./state.ts";
import { readChanges } from "./tools.ts";
import { readPlan, readPrompt, readReply } from "./words.ts";
import { readAgentStatus, readAgentStatuses } from "./workers.ts";

function setPlanning({ state, emit }: Context, mode: unknown): void {
  if (typeof mode !== "string" || state.planning === (mode === "plan")) return;
  state.planning = mode === "plan";
  emit({ kind: "mode", planning: state.planning });
}

function readMcpCall({ emit, line }: Context, invocation: Fields, result: unknown, failed: boolean): void {
  const name = toolName(`${string(invocation.server)}.${string(invocation.tool)}`);
  const call: Call = { tool: "other", name, subject: flatten(invocation.arguments), line };
  emit({ kind: "call", call, rawInput: "" });
  emit({ kind: "result", call, outcome: failed ? "failed" : "ok", exit: undefined, rawOutput: flatten(result) });
}

/** Events and completed items. The items of newer rollouts are the events of older ones under other names. */
export function readEvent(context: Context, event: Fields): void {
  const { emit, state } = context;
  switch (event.type) {
    case "user_message":
    case "UserMessage":
      readPrompt(context, contentText(event.message ?? event.content), "event");
      break;
    case "agent_message":
    case "AgentMessage":
      readReply(
        context,
        contentText(event.message ?? event.content),
        event.delivery === "async" ? "commentary" : event.phase,
        "event",
      );
      break;
    case "exec_command_end":
    case "CommandExecution":
      readExecution(context, event);
      break;
    case "patch_apply_end":
    case "FileChange":
      readChanges(context, event);
      break;
    case "mcp_tool_call_end":
    case "McpToolCall":
      // Called directly, it has a call and an output of its own.
      if (state.calls.some(({ id }) => id === (event.call_id ?? event.id))) break;
      readMcpCall(
        context,
        fields(event.invocation ?? event),
        event.result,
        event.status === "failed" || "Err" in fields(event.result) || fields(fields(event.result).Ok).isError === true,
      );
      break;
    case "sub_agent_activity":
    case "SubAgentActivity":
      readAgentStatus(context, string(event.agent_path), event.kind, false);
      break;
    case "CollabAgentToolCall":
      readAgentStatuses(context, event.agents_states);
      break;
    case "Plan":
      readPlan(context, string(event.text));
      break;
    case "task_started":
      setPlanning(context, event.collaboration_mode_kind);
      break;
    case "task_complete":
      emit({ kind: "turn", end: event.error ? "failed" : "answered" });
      break;
    case "turn_aborted":
      emit({ kind: "turn", end: "interrupted" });
      break;
    case "thread_rolled_back": {
      // Only older versions roll back in place.
      const turns = number(event.num_turns) ?? 0;
      const [first] = turns > 0 ? state.promptLines.splice(-turns) : [];
      if (first) emit({ kind: "rewind", toLine: first - 1 });
      break;
    }
    case "thread_goal_updated":
      emit({
        kind: "goal",
        text: string(fields(event.goal).objective),
        status: string(fields(event.goal).status) || "cleared",
      });
      break;
    case "thread_settings_applied":
      emit({ kind: "session", provider: string(fields(event.thread_settings).model_provider_id) });
      break;
  }
}
