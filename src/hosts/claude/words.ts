import { contentText, type Fields, fields, string, tagged } from "../../text/json.ts";
import type { WorkerStatus } from "../../transcript/event.ts";
import { remember, settle, twinKey, USER_SHELL, userCommand } from "../calls.ts";
import { withoutAppText } from "../wrappers.ts";
import type { Context } from "./state.ts";
import { readTeamNotices } from "./teams.ts";
import { withoutWrappers } from "./wrappers.ts";

/** Text that Claude Code writes in the user's role. */
const HOST_TEXT =
  /^(?:<(?:local-command-|bash-(?:stdout|stderr)|user-prompt-submit-hook|user-memory-input|tick>)|Caveat: The messages below|This session is being continued from|Base directory for this skill|(?:Stop|[A-Z][a-z]+[A-Z]\w+) hook feedback:|Unknown (?:skill|slash command): \S+$|Tool loaded\.$|\[Image[: ][^\]]*\]$)/;
/** What other agents and outside channels send, in the same role. */
const OTHER_SENDER = /^<(teammate-message|agent-message|cross-session-message|channel|scheduled-task)\b/;
/** A job's end. Older releases had a tag of its own for a subagent's. */
const NOTIFICATION = /^<(?:task|agent)-notification>/;

/** Some releases put a job's start in the queue of the user's messages. */
const JOB_START = /^\{"task_id":"[\w-]+",.*"task_type":"\w+"\}$/;

/** Commands that set up the host. They ask nothing of the agent. */
const HOST_COMMANDS = new Set(
  `add-dir agents autocompact branch clear config context copy cost doctor effort exit export fast fork help hooks ide login
   logout mcp memory model permissions plugin plugins quit reload-plugins rename resume rewind sandbox settings skills stats
   status statusline tasks theme usage bashes btw bug chrome color desktop diff extra-usage feedback install-github-app
   keybindings output-style privacy-settings release-notes remote-control terminal-setup todos upgrade vim voice workflows`.split(
    /\s+/,
  ),
);

/** The host's own commands whose text, if they have any, is meant for the agent. */
const MODE_COMMANDS = new Set(["compact", "plan", "goal"]);

const JOB_STATUSES: Readonly<Record<string, WorkerStatus>> = {
  running: "running",
  pending: "running",
  async_launched: "running",
  completed: "finished",
  failed: "failed",
  killed: "stopped",
  stopped: "stopped",
};

/** A job that was told to end, as when the agent kills a server, has not failed. 137 may mean that memory ran out. */
const SIGNALLED = new Set([130, 143, 144]);
/** A monitor's last notice has no status. */
const MONITOR_ENDED = "<event>[Monitor timed out";

export function jobStatus(status: unknown): WorkerStatus {
  return Object.hasOwn(JOB_STATUSES, string(status)) ? (JOB_STATUSES[string(status)] as WorkerStatus) : "unknown";
}

/** A background command's exit status is its result. The output is in a file, unless the agent asked for it. */
export function endJob({ state, emit }: Context, id: string, exit: unknown, rawOutput: string): void {
  const call = typeof exit === "number" ? settle(state.jobs, id)?.call : undefined;
  if (!call || SIGNALLED.has(Number(exit))) return;
  const shown = exit === 0 && !rawOutput ? undefined : Number(exit);
  emit({ kind: "result", call, outcome: exit === 0 ? "ok" : "failed", exit: shown, rawOutput });
}

/** Returns the job's id. Its `<result>` is a model's text, so only what stands before that is believed. */
function readJobEnd(context: Context, notification: string): string {
  const [frame = ""] = notification.split(/<(?:result|event)>/, 1);
  const id = tagged(frame, "task-id") ?? tagged(frame, "agent-id") ?? "";
  const summary = tagged(frame, "summary") ?? "";
  const type = /^(?:Background command|Monitor)/.test(summary) ? "shell" : "agent";
  const exit = /exit code (\d+)\)?$/.exec(summary)?.[1];
  const stopped = SIGNALLED.has(Number(exit)) || notification.startsWith(MONITOR_ENDED, frame.length);
  const status = stopped ? "killed" : tagged(frame, "status");
  if (exit && status !== "killed") endJob(context, id, Number(exit), "");
  if (id && status) context.emit({ kind: "worker", id, type, label: "", status: jobStatus(status) });
  return id;
}

/** `local`: the host recorded the command as its own business. */
export function readCommand({ emit, state }: Context, text: string, local = false): void {
  const name = (tagged(text, "command-name") ?? "").replace(/^\//, "");
  const args = tagged(text, "command-args") ?? "";
  if (name === "exit" || name === "quit") emit({ kind: "takeover", handoff: false });
  if (!name || HOST_COMMANDS.has(name) || state.subagent) return;
  if (local && !MODE_COMMANDS.has(name)) return;
  if (!MODE_COMMANDS.has(name) && !name.includes("/")) emit({ kind: "skill", name });
  if (!MODE_COMMANDS.has(name) || args) emit({ kind: "user", via: "command", text: `/${name} ${args}`.trim() });
}

/** `source` is the record or attachment that carries the text, and may say where it came from. */
export function readUserText(
  context: Context,
  raw: string,
  via: "prompt" | "midturn",
  source: Fields,
  textLine?: number,
): void {
  const { emit, state } = context;
  const text = withoutAppText(withoutWrappers(raw));
  const origin = string(fields(source.origin).kind) || (source.promptSource === "system" ? "system" : "");
  // A command for the host waits in the queue as it was typed.
  if (!text || (via === "midturn" && text.startsWith("/") && HOST_COMMANDS.has(text.slice(1)))) return;
  if (origin !== "human" && NOTIFICATION.test(text)) {
    const from = readJobEnd(context, text);
    emit({ kind: "report", from, text: tagged(text, "result") ?? tagged(text, "summary") ?? text });
  } else if (text.startsWith("[Request interrupted by user")) emit({ kind: "turn", end: "interrupted" });
  else if (/^<command-(?:name|message)>/.test(text)) readCommand(context, text);
  else if (text.startsWith("<bash-input>")) {
    const subject = tagged(text, "bash-input") ?? "";
    emit({ kind: "call", call: userCommand(subject, context.line), rawInput: "" });
  } else if (text.startsWith("<bash-stdout>")) emit({ kind: "report", from: USER_SHELL, text });
  else if (origin !== "human" && HOST_TEXT.test(text)) return;
  else if (state.subagent) emit({ kind: "assignment", text });
  else if (origin ? origin !== "human" : OTHER_SENDER.test(text)) {
    readTeamNotices(context, text);
    emit({ kind: "report", from: origin || "agent", text });
  } else emit({ kind: "user", via, text, ...(textLine ? { textLine } : {}) });
}

/** Older versions leave a message that was typed mid-turn only in the queue's records. */
export function readQueue(context: Context, record: Fields): void {
  const { state, line } = context;
  const text = contentText(record.content);
  if (record.operation === "enqueue") {
    // The job is over now, however long its notification waits in the queue.
    if (NOTIFICATION.test(text)) readJobEnd(context, text);
    remember(state.queue, { id: twinKey(text), text, line });
  } else if (record.operation === "popAll") state.queue = [];
  else {
    const entry = text ? settle(state.queue, twinKey(text)) : state.queue.shift();
    // Versions that give a reason also write an attachment, which says more about the sender.
    if (!entry || record.operation !== "remove" || record.reason !== undefined || JOB_START.test(entry.text)) return;
    remember(state.absorbed, { id: entry.id });
    readUserText(context, entry.text, "midturn", {}, entry.line);
  }
}

export function readQueuedCommand(context: Context, attachment: Fields): void {
  const text = contentText(attachment.prompt);
  if (attachment.isMeta === true || settle(context.state.absorbed, twinKey(text))) return;
  const typed = attachment.commandMode === undefined || attachment.commandMode === "prompt";
  readUserText(context, text, "midturn", typed ? attachment : { origin: { kind: attachment.commandMode } });
}
