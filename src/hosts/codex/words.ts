import { contentText, type Fields, fields, list, parseJson, string, tagged } from "../../text/json.ts";
import { twinKey } from "../calls.ts";
import { withoutAppText } from "../wrappers.ts";
import { keepSessions } from "./shell.ts";
import type { Context } from "./state.ts";
import { readAgentStatus } from "./workers.ts";

/**
 * What Codex writes in the user's role, in rollouts that do not label it. A prompt that happens to look like this still
 * arrives, through the event that repeats it.
 */
const HOST_TEXT = /^(?:<\/?[a-z_]+[ >]|# AGENTS\.md instructions|Warning: |Another language model )/;
/** Editors put the open files before what was typed. */
const EDITOR_PREAMBLE =
  /^# (?:Context from my IDE setup|Files mentioned by the user)[\s\S]*?\n## My request(?: for Codex)?:\s*/;
/** Buttons of the desktop app, such as `::git-push{…}`. */
const DIRECTIVE = /^::[\w-]+\{.*\}$/gm;

/** What Codex sends for the user when they accept a plan. */
const PLAN_APPROVAL = /^(?:Implement the plan\.?$|PLEASE IMPLEMENT THIS PLAN:)/;
const MAX_ROLLBACK = 200;

type Carrier = "item" | "event";

/** Most messages are written twice, as a response item and as an event, in either order. */
function isTwin({ state }: Context, role: string, text: string, carrier: Carrier): boolean {
  const key = twinKey(text);
  const last = state.twins[role];
  const twin = last?.key === key && last.carrier !== carrier;
  state.twins[role] = { key: twin ? "" : key, carrier };
  return twin;
}

export function readPrompt(context: Context, raw: string, carrier: Carrier): void {
  const { state, emit } = context;
  const sent = raw.trim().replace(EDITOR_PREAMBLE, "");
  if (!sent || isTwin(context, "user", sent, carrier)) return;
  if (state.promptLines.push(context.line) > MAX_ROLLBACK) state.promptLines.shift();
  const text = withoutAppText(sent);
  if (!text) return;
  const fromPerson = state.depth === 0 || (state.inheriting && state.depth === 1);
  emit(fromPerson ? { kind: "user", via: "prompt", text } : { kind: "assignment", text });
  if (!state.proposed || !PLAN_APPROVAL.test(text)) return;
  state.proposed = false;
  emit({ kind: "plan", status: "approved", path: "", text: "" });
}

export function readPlan({ state, emit }: Context, text: string): void {
  state.proposed = true;
  emit({ kind: "plan", status: "proposed", path: "", text });
}

export function readReply(context: Context, raw: string, phase: unknown, carrier: Carrier): void {
  const plan = tagged(raw, "proposed_plan");
  if (plan) readPlan(context, plan);
  const text = raw
    .replace(DIRECTIVE, "")
    .replace(/<\/?proposed_plan>/g, "")
    .split("<oai-mem-citation>")[0]
    ?.trim();
  if (!text || isTwin(context, "agent", text, carrier)) return;
  context.emit({ kind: "agent", text, final: phase !== "commentary" });
}

function readHostText(context: Context, text: string): void {
  if (text.startsWith("<skill>")) context.emit({ kind: "skill", name: tagged(text, "name") ?? "" });
  if (text.startsWith("<subagent_notification>")) {
    const notice = fields(parseJson(tagged(text, "subagent_notification") ?? ""));
    readAgentStatus(context, string(notice.agent_path ?? notice.agent_id), notice.status, true);
  }
}

export function readMessage(context: Context, message: Fields, metadata: Fields): void {
  const content = message.content ?? message.message;
  const parts = typeof content === "string" ? [content] : list(content).map((part) => string(fields(part).text));
  if (message.role === "assistant") {
    if (metadata.compaction_output !== true) readReply(context, parts.join("\n"), message.phase, "item");
  } else if (message.role === "user") {
    const kinds = list(fields(message.internal_chat_message_metadata_passthrough).content_item_kinds);
    const typed = parts.filter(
      (text, index) => (kinds[index] ?? "user.text") === "user.text" && !HOST_TEXT.test(text.trimStart()),
    );
    for (const text of parts) if (kinds.length === 0 || !kinds.includes("user.text")) readHostText(context, text);
    readPrompt(context, typed.filter(Boolean).join("\n"), "item");
  } else {
    for (const text of parts) {
      if (text.startsWith("<command_sessions>")) keepSessions(context, text.match(/\d+/g) ?? []);
      else if (!context.state.inheriting) context.emit({ kind: "injected", rawText: text });
    }
  }
}

/** Mail between agents. From above it is this thread's task, and from below a report. */
export function readMail(context: Context, mail: Fields): void {
  const author = string(mail.author);
  const whole = contentText(mail.content);
  // With the real service the payload may be a cipher, which is one long word.
  const sealed = list(mail.content)
    .map((part) => string(fields(part).encrypted_content))
    .filter((text) => /\s|[^ -~]/.test(text));
  const text = [whole.replace(/^Message Type:[\s\S]*?Payload:\n?/, ""), ...sealed].join("").trim();
  if (whole.startsWith("Message Type: FINAL_ANSWER")) readAgentStatus(context, author, "completed", false);
  if (!text) return;
  const fromAbove = string(mail.recipient).startsWith(`${author}/`);
  context.emit(fromAbove ? { kind: "assignment", text } : { kind: "report", from: author, text });
}
