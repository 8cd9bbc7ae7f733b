import * as v from "valibot";
import { contentText, type Fields, fields, list, string } from "../../text/json.ts";
import type { OpenReader } from "../../transcript/event.ts";
import { readCall } from "./calls.ts";
import { setPlanning } from "./effects.ts";
import { isCopy, linkParent, noteOpeningBoundary } from "./forks.ts";
import { readResult } from "./results.ts";
import { trackBoundary, trackLeaf, trackPrompt, trackRecord } from "./rewinds.ts";
import { type Context, State } from "./state.ts";
import { jobStatus, readCommand, readQueue, readQueuedCommand, readUserText } from "./words.ts";

/** Known records that hold nothing for us. Some repeat the conversation, which must not count twice. */
const BOOKKEEPING =
  /^(?:api-request.*|file-history-.*|call-started|tools-used|declined-call|mode|atis-latch|cost-state|progress|summary|ai-title|custom-title|agent-name|pr-link|frame-link|bridge-session|worktree-state|relocated|started|result)$/;

function readUser(context: Context, record: Fields): void {
  const { content } = fields(record.message);
  if (record.isCompactSummary === true) {
    linkParent(context, contentText(content));
    return;
  }
  const blocks = typeof content === "string" ? [{ type: "text", text: content }] : list(content).map(fields);
  const results = blocks.filter(({ type }) => type === "tool_result");
  if (results.length === 0 && record.isMeta !== true) trackPrompt(context, record);
  for (const block of results) readResult(context, block, record);
  if (record.isMeta === true) return;
  if (typeof record.permissionMode === "string") setPlanning(context, record.permissionMode === "plan");
  if (typeof record.planContent === "string") {
    // The host restates the agent's approved plan as a prompt when it clears the context for it.
    context.emit({ kind: "plan", status: "approved", path: "", text: record.planContent });
    return;
  }
  for (const block of blocks.filter(({ type }) => type === "text")) {
    readUserText(context, string(block.text), results.length > 0 ? "midturn" : "prompt", record);
  }
}

/** Some versions record why a message stopped only with its last block. A colon then tells that a call follows. */
const endsTurn = (stopReason: unknown, text: string): boolean =>
  stopReason ? stopReason !== "tool_use" : !/[:：]/.test(text.slice(-1));

function readAssistant(context: Context, record: Fields): void {
  const message = fields(record.message);
  if (message.model === "<synthetic>") {
    if (record.isApiErrorMessage === true) context.emit({ kind: "turn", end: "failed" });
    return;
  }
  const blocks =
    typeof message.content === "string" ? [{ type: "text", text: message.content }] : list(message.content).map(fields);
  for (const block of blocks) {
    const text = block.type === "text" ? string(block.text).trim() : "";
    if (text) context.emit({ kind: "agent", text, final: endsTurn(message.stop_reason, text) });
    if (block.type === "tool_use") readCall(context, block, string(record.cwd));
  }
}

function readAttachment(context: Context, attachment: Fields): void {
  const { emit } = context;
  switch (attachment.type) {
    case "queued_command":
      readQueuedCommand(context, attachment);
      break;
    case "hook_additional_context":
      for (const text of [attachment.content].flat()) emit({ kind: "injected", rawText: string(text) });
      break;
    case "plan_mode":
    case "plan_mode_exit":
      context.state.planPath = string(attachment.planFilePath) || context.state.planPath;
      setPlanning(context, attachment.type === "plan_mode");
      break;
    case "hook_success":
      // The jobs of the process before it ended with that process.
      if (attachment.hookName === "SessionStart:resume") emit({ kind: "takeover", handoff: false });
      break;
    case "task_status": {
      const type = attachment.taskType === "local_bash" ? "shell" : "agent";
      emit({ kind: "worker", id: string(attachment.taskId), type, label: "", status: jobStatus(attachment.status) });
      break;
    }
  }
}

function readSystem(context: Context, record: Fields): void {
  switch (record.subtype) {
    case "compact_boundary":
      if (context.state.promptLine === 0) noteOpeningBoundary(context, record);
      else trackBoundary(context, record);
      context.emit({ kind: "boundary", id: string(record.uuid) });
      break;
    case "turn_duration":
      context.emit({ kind: "turn", end: "answered" });
      break;
    case "local_command":
      readCommand(context, string(record.content), true);
      break;
  }
}

function readLocation({ state, emit }: Context, record: Fields): void {
  const [cwd, branch] = [string(record.cwd), string(record.gitBranch)];
  // Later values of `cwd` follow the agent's `cd`; the first is the project.
  if (cwd && !state.cwd) emit({ kind: "session", cwd });
  if (branch && branch !== state.branch) emit({ kind: "session", branch });
  state.cwd ||= cwd;
  state.branch = branch || state.branch;
}

function readRecord(context: Context, record: Fields): boolean {
  switch (record.type) {
    case "user":
      readUser(context, record);
      return record.message !== undefined;
    case "assistant":
      readAssistant(context, record);
      return record.message !== undefined;
    case "attachment":
      readAttachment(context, fields(record.attachment));
      return true;
    case "system":
      readSystem(context, record);
      return true;
    case "queue-operation":
      readQueue(context, record);
      return true;
    case "tool_use":
      readCall(context, record);
      return true;
    case "tool_result":
      readResult(context, record, record);
      return true;
    case "last-prompt":
      trackLeaf(context, record);
      return true;
    case "permission-mode":
      setPlanning(context, record.permissionMode === "plan");
      return true;
    default:
      return BOOKKEEPING.test(string(record.type));
  }
}

export const openClaudeReader: OpenReader = (path, snapshot, emit) => {
  const context: Context = { path, emit, line: 0, state: v.parse(State, snapshot ?? {}) };
  const { state } = context;
  return {
    snapshot: () => state,
    read(record, line) {
      context.line = line;
      if (record.type === "user" || record.type === "assistant") {
        state.subagent ??= record.isSidechain === true;
        readLocation(context, record);
      }
      // Older versions write their subagents' messages into the main file.
      if (record.isSidechain === true && state.subagent === false) return true;
      const known = isCopy(context, record) || readRecord(context, record);
      trackRecord(context, record);
      if (record.message !== undefined) state.lastCwd = string(record.cwd);
      return known;
    },
  };
};
