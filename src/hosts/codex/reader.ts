import * as v from "valibot";
import { contentText, type Fields, fields, isFields, number, string } from "../../text/json.ts";
import type { OpenReader } from "../../transcript/event.ts";
import { findAncestor } from "./ancestors.ts";
import { readEvent } from "./events.ts";
import { type Context, State } from "./state.ts";
import { readCall, readOutput, readVerifiedAnswers } from "./tools.ts";
import { readMail, readMessage } from "./words.ts";

/** Known records that hold nothing for us. */
const BOOKKEEPING =
  /^(?:reasoning|world_state|token_usage_record|inter_agent_communication_metadata|additional_tools|configuration_update|ghost_snapshot|compaction|tool_search_\w+|image_generation_call)$/;
const TIMED_ID = /^[\da-f]{8}-[\da-f]{4}-7/;
/** In older rollouts, a sign of where a forked subagent's own history begins. */
const SPAWNED = "You are the newly spawned agent";

function readMeta(context: Context, meta: Fields): void {
  const { state, emit, path } = context;
  if (state.opened) {
    // A second header at the top is the parent's; later ones repeat this thread's own.
    state.inheriting ||= state.depth > 0 && context.line === 2;
    return;
  }
  const subagent = fields(meta.source).subagent;
  const base = fields(meta.history_base);
  state.opened = true;
  state.id = string(meta.id);
  state.recordsEnds = meta.history_mode === "paginated";
  state.cwd = string(meta.cwd);
  state.depth = subagent ? (number(fields(fields(subagent).thread_spawn).depth) ?? 1) : 0;
  state.ownOrdinal = number(meta.subagent_history_start_ordinal);
  if (string(base.thread_id)) {
    const bytes = number(base.end_byte_offset) ?? Number.MAX_SAFE_INTEGER;
    emit({
      kind: "link",
      link: { host: "codex", path: findAncestor(path, string(base.thread_id)), bytes, relation: "ancestor" },
    });
  }
  emit({
    kind: "session",
    cwd: state.cwd,
    branch: string(fields(meta.git).branch),
    provider: string(meta.model_provider),
  });
}

function readItem(context: Context, item: Fields, metadata: Fields): boolean {
  switch (item.type ?? (item.role ? "message" : "")) {
    case "message":
      readMessage(context, item, metadata);
      return true;
    case "agent_message":
      readMail(context, item);
      return true;
    case "function_call":
    case "custom_tool_call":
    case "local_shell_call":
    case "web_search_call":
    case "tool_call":
      readCall(context, item);
      return true;
    case "function_call_output":
    case "custom_tool_call_output":
    case "function_result":
    case "tool_result":
      readOutput(context, item);
      return true;
    default:
      return BOOKKEEPING.test(string(item.type));
  }
}

function endsInheritance({ state }: Context, record: Fields, payload: Fields): boolean {
  if (state.ownOrdinal !== undefined) return (number(record.ordinal) ?? 0) >= state.ownOrdinal;
  // Ids of version 7 sort by time, and a turn that began after this thread did is its own.
  const turn = payload.type === "task_started" ? string(payload.turn_id) : "";
  return (
    (TIMED_ID.test(turn) && TIMED_ID.test(state.id) && turn.slice(0, 13) >= state.id.slice(0, 13)) ||
    string(payload.output).startsWith(SPAWNED) ||
    (payload.role === "developer" && contentText(payload.content).includes(SPAWNED))
  );
}

function readRecord(context: Context, record: Fields): boolean {
  const { state, emit } = context;
  const payload = fields(record.payload);
  if (state.inheriting && endsInheritance(context, record, payload)) {
    state.inheriting = false;
    emit({ kind: "takeover", handoff: false });
    // The task list so far is the parent's.
    emit({ kind: "tasks", whole: true, tasks: [] });
  }
  switch (record.type) {
    case "session_meta":
      readMeta(context, payload);
      return true;
    case "response_item":
      return readItem(context, payload, fields(record.metadata));
    case "event_msg":
      readEvent(context, isFields(payload.item) ? payload.item : payload);
      return true;
    case "turn_context":
      if (string(payload.model) && payload.model !== state.model)
        emit({ kind: "session", model: string(payload.model) });
      state.model = string(payload.model);
      return true;
    case "retained_context":
      if (payload.type === "verified_answer") readVerifiedAnswers(context, payload);
      return true;
    case "compacted":
      if (!state.inheriting) emit({ kind: "boundary", id: "" });
      return true;
    default:
      return readItem(context, record, {});
  }
}

export const openCodexReader: OpenReader = (path, snapshot, emit) => {
  const context: Context = { path, emit, line: 0, state: v.parse(State, snapshot ?? {}) };
  return {
    snapshot: () => context.state,
    read(record, line) {
      context.line = line;
      return readRecord(context, record);
    },
  };
};
