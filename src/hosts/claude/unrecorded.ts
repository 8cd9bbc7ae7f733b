import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Fields, fields, list, string } from "../../text/json.ts";
import { findLast } from "../../transcript/ends.ts";
import { endOfRecord } from "./forks.ts";

/**
 * A rewind in the terminal writes nothing, and when `/compact` follows it directly, the boundary that would tell comes
 * after our hooks. The host's log of its own model calls names the last record that the summary was made from.
 */

function lastSummarised(callLog: string, promptId: string): string | undefined {
  let call = "";
  let last: string | undefined;
  // A retry has the same prompt id and may cover less, so this goes back to the first call that has it.
  findLast(callLog, [promptId, '"model_call"'], (record) => {
    const runs = list(fields(fields(fields(record.attachment).sent).from).runs).map(fields);
    if (record.promptId === promptId) call = string(record.parentUuid);
    else if (record.uuid === call) last = string(runs.findLast((run) => !run.agentId)?.last) || last;
    else if (runs.length > 0) return true;
    return undefined;
  });
  return last;
}

const isPrompt = (record: Fields): boolean => record.type === "user" && record.promptSource !== undefined;

/** The offset at which the live conversation ends, if whole turns after it were rewound. */
export function unrecordedRewind(transcript: string, promptId: string): number | undefined {
  const callLog = join(transcript.replace(/\.jsonl$/, ""), "subagents", "model-calls", "calls.jsonl.record");
  const last = existsSync(callLog) ? lastSummarised(callLog, promptId) : undefined;
  if (!last) return undefined;
  let replied = false;
  let wholeTurn = false;
  const rewound = findLast(transcript, ['"uuid"'], (record) => {
    // Only a typed `/compact` has a prompt id that no record has yet. Other summaries may leave live turns out.
    if (record.promptId === promptId) return false;
    if (record.uuid === last) return wholeTurn;
    replied ||= record.type === "assistant";
    wholeTurn ||= replied && isPrompt(record);
    return undefined;
  });
  return rewound ? endOfRecord(transcript, last) : undefined;
}
