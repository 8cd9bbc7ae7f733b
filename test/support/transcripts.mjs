// Builders for transcripts in each host's format, with one interface so that a test can run on both.
import { randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";

class Transcript {
  lines = 0;
  serial = 0;

  constructor(path, id, cwd) {
    Object.assign(this, { path, id, cwd });
    mkdirSync(dirname(path), { recursive: true });
  }

  /** Appends a record as it is. */
  write(record) {
    appendFileSync(this.path, `${JSON.stringify(record)}\n`);
    this.lines++;
    return this;
  }

  /** A whole turn: a prompt and the agent's final answer. */
  turn(prompt, answer = "Done.") {
    return this.user(prompt).agent(answer).endTurn();
  }
}

export class ClaudeTranscript extends Transcript {
  host = "claude";
  /** The uuid that the next record names as its parent. Set it back to rewind. */
  leaf = null;

  /** Appends a record to the chain. */
  chain(record) {
    const uuid = randomUUID();
    this.write({ parentUuid: this.leaf, isSidechain: false, uuid, sessionId: this.id, cwd: this.cwd, ...record });
    this.leaf = uuid;
    return this;
  }

  user(text) {
    return this.chain({ type: "user", promptSource: "typed", message: { role: "user", content: text } });
  }

  assistant(block, stop_reason, tokens = 1000) {
    const message = { role: "assistant", model: "claude-opus-5-6", content: [block], stop_reason };
    return this.chain({ type: "assistant", message: { ...message, usage: { input_tokens: tokens } } });
  }

  agent(text, { final = true } = {}) {
    return this.assistant({ type: "text", text }, final ? "end_turn" : "tool_use");
  }

  /** A call and its result. `more` goes into the result's record, as `toolUseResult` does. */
  tool(name, input, output = "", { error = false, ...more } = {}) {
    const id = `toolu_${++this.serial}`;
    this.assistant({ type: "tool_use", id, name, input }, "tool_use");
    const content = [{ type: "tool_result", tool_use_id: id, content: output, is_error: error }];
    return this.chain({ type: "user", message: { role: "user", content }, ...more });
  }

  shell(command, output = "", exit = 0) {
    return this.tool("Bash", { command }, exit ? `Exit code ${exit}\n${output}` : output, { error: exit !== 0 });
  }

  edit(path) {
    return this.tool("Edit", { file_path: path, old_string: "a", new_string: "b" }, "The file has been updated.");
  }

  usage(tokens) {
    return this.assistant({ type: "text", text: "Working." }, "end_turn", tokens);
  }

  endTurn() {
    return this.chain({ type: "system", subtype: "turn_duration" });
  }

  boundary(summary = "The host's summary.") {
    this.chain({ type: "system", subtype: "compact_boundary", parentUuid: null, logicalParentUuid: this.leaf });
    return this.chain({ type: "user", isCompactSummary: true, message: { role: "user", content: summary } });
  }

  injected(text) {
    return this.chain({ type: "attachment", attachment: { type: "hook_additional_context", content: [text] } });
  }
}

export class CodexTranscript extends Transcript {
  host = "codex";

  /** `meta` goes into the header, as `history_base` or `source` do. */
  start(meta = {}) {
    const payload = { id: this.id, cwd: this.cwd, model_provider: "openai", history_mode: "paginated", ...meta };
    return this.write({ type: "session_meta", payload });
  }

  item(payload) {
    return this.write({ type: "response_item", payload });
  }

  event(payload) {
    return this.write({ type: "event_msg", payload });
  }

  completed(item) {
    return this.event({ type: "item_completed", item });
  }

  message(role, text, kind, more = {}) {
    const labels = { internal_chat_message_metadata_passthrough: { content_item_kinds: [kind] } };
    return this.item({ type: "message", role, content: [{ type: "input_text", text }], ...labels, ...more });
  }

  user(text) {
    return this.message("user", text, "user.text").completed({ type: "UserMessage", content: [{ text }] });
  }

  agent(text, { final = true } = {}) {
    const phase = final ? "final_answer" : "commentary";
    return this.completed({ type: "AgentMessage", content: [{ text }], phase }).message("assistant", text, "unknown", {
      phase,
    });
  }

  /** A call and its output, with the item that Codex writes between them, if any. */
  tool(name, input, output = "", item = undefined) {
    const id = `call_${++this.serial}`;
    const given = typeof input === "string" ? { input } : { arguments: JSON.stringify(input) };
    const type = typeof input === "string" ? "custom_tool_call" : "function_call";
    this.item({ type, name, call_id: id, ...given });
    if (item) this.completed({ id, ...item });
    return this.item({ type: `${type}_output`, call_id: id, output });
  }

  shell(cmd, output = "", exit = 0) {
    const item = {
      type: "CommandExecution",
      command: ["/bin/bash", "-lc", cmd],
      aggregated_output: output,
      exit_code: exit,
    };
    return this.tool("exec_command", { cmd }, `Process exited with code ${exit}\nOutput:\n${output}`, item);
  }

  edit(path) {
    const item = { type: "FileChange", status: "completed", changes: { [path]: { type: "update" } } };
    const patch = `*** Begin Patch\n*** Update File: ${path}\n@@\n-a\n+b\n*** End Patch`;
    return this.tool(
      "apply_patch",
      patch,
      `Exit code: 0\nOutput:\nSuccess. Updated the following files:\nM ${path}\n`,
      item,
    );
  }

  usage(tokens, window = 100_000) {
    return this.event({
      type: "token_count",
      info: { last_token_usage: { total_tokens: tokens }, model_context_window: window },
    });
  }

  endTurn() {
    return this.event({ type: "task_complete" });
  }

  boundary(summary = "The host's summary.") {
    return this.write({ type: "compacted", payload: { message: summary, replacement_history: [] } });
  }

  injected(text) {
    return this.message("developer", text, "hooks.additional_context");
  }
}
