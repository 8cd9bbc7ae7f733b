import { clean } from "../text/clean.ts";
import { count, oneLine, shorten } from "../text/shorten.ts";
import type { Attempt } from "./attempt.ts";
import { type BackendCall, runBackend } from "./backend/run.ts";
import { parseReply, type ReplyItem } from "./reply.ts";

export interface Answer {
  attempts: Attempt[];
  /** Undefined if every backend failed. */
  items: ReplyItem[] | undefined;
  /** The last reply that did not count. */
  rejected: string | undefined;
}

const HEADINGS_FIX =
  "Read rejected-reply.txt in the thread's folder. If it was cut short, raise COMPACT_PLUS_MAX_OUTPUT_TOKENS. A custom command must pass on SYSTEM_PROMPT.";

/** Asks each backend in turn until one gives a reply that counts. */
export async function askForNotes(backends: readonly string[], call: BackendCall): Promise<Answer> {
  const answer: Answer = { attempts: [], items: undefined, rejected: undefined };
  for (const backend of backends) {
    const at = Date.now();
    const result = await runBackend(backend, call);
    const attempt: Attempt = {
      backend: shorten(oneLine(clean(backend)), 80),
      at,
      ms: Date.now() - at,
      inputBytes: Buffer.byteLength(call.input),
    };
    answer.attempts.push(attempt);
    if (!result.ok) {
      attempt.failure = { reason: clean(result.reason), fix: result.fix };
      continue;
    }
    const { missing, items } = parseReply(result.reply);
    if (missing.length === 0) return { ...answer, items };
    attempt.failure = { reason: `the reply lacked ${count(missing.length, "heading")}`, fix: HEADINGS_FIX };
    answer.rejected = clean(result.reply);
  }
  return answer;
}
