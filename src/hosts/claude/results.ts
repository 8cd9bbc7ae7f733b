import { contentText, type Fields, fields, string } from "../../text/json.ts";
import { type Call, type Outcome, unrun } from "../../transcript/event.ts";
import { inFolder, remember, settle, UNNAMED } from "../calls.ts";
import { readEffects } from "./effects.ts";
import { bareOutput, slipOf } from "./output.ts";
import type { Context } from "./state.ts";

const REFUSAL = /^The user doesn't want to (?:proceed with this tool use|take this action)/;
const REFUSAL_WORDS =
  /(?:the user said|reason for the rejection): ?\n?([\s\S]*?)(?:\n\nNote: The user's next message[\s\S]*)?$/;
/** What the host puts in the user's mouth when they leave a question's dialog to talk. */
const HOST_REFUSAL = /^The user wants to clarify these questions\./;
/** Calls that the host called off. They say nothing about the attempt. */
const CALLED_OFF =
  /^(?:<tool_use_error>(?:Sibling tool call errored|Cancelled)|(?:Exit code \d+\n)?\[Request interrupted)/;
/** Calls that a rule, a hook or the host's own checks stopped before they ran. */
const BLOCKED = /^(?:<tool_use_error>|Permission (?:to use|for this)|PreToolUse:|Claude requested permissions)/;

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
  const call: Call = open?.call ?? { tool: "other", name: UNNAMED, subject: "", line };
  const rawOutput = contentText(block.content ?? block.output);
  const bare = bareOutput(call, rawOutput);
  const result = fields(record.toolUseResult);
  const done = (outcome: Outcome, of = call, exit?: number): void =>
    emit({ kind: "result", call: of, outcome, exit, rawOutput: bare });
  const placed = call.tool === "shell" ? inFolder(call, open?.detail ?? "", state.cwd) : call;

  if (block.is_error === true) {
    const words = refusalWords(record, rawOutput);
    const exit = /^Exit code (\d+)/.exec(rawOutput)?.[1];
    if (record.toolCallEnded === "stopped_during_run" || CALLED_OFF.test(rawOutput)) done("unknown", unrun(call));
    else if (words === undefined) {
      const slip = slipOf(call, bare);
      if (record.toolDenialKind || BLOCKED.test(rawOutput)) done("failed", { ...unrun(call), slip });
      else done("failed", { ...placed, slip }, exit === undefined ? undefined : Number(exit));
    } else {
      done("refused", placed);
      const isPlan = call.name === "ExitPlanMode";
      if (isPlan) emit({ kind: "plan", status: "rejected", path: "", text: "" });
      if (words && !HOST_REFUSAL.test(words))
        emit({
          kind: "user",
          via: "refusal",
          text: words,
          about: isPlan ? "the plan" : `${call.name} ${call.subject}`,
        });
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
