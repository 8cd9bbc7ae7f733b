import { join } from "node:path";
import { type Fields, fields, number } from "../../text/json.ts";
import { findFirst, findLast } from "../../transcript/ends.ts";
import type { Usage, UsageRequest } from "../host.ts";
import { configDir, readConfig } from "./config.ts";

/** Codex leaves its own instructions out of the percentage that it shows. */
const BASELINE = 12_000;
/** A rollout gives 95% of the model's window, and Codex compacts at 90% of the whole. */
const COMPACTION_SHARE = 0.9 / 0.95;
const LIMIT_KEY = "model_auto_compact_token_limit";

/** Null at a boundary, since all usage before it is stale. */
function countOf(
  record: Fields,
  windowSetting: number | undefined,
): { tokens: number; window: number } | null | undefined {
  if (record.type === "compacted") return null;
  const payload = fields(record.payload);
  const info = fields(payload.type === "token_count" ? payload.info : undefined);
  const tokens = number(fields(info.last_token_usage).total_tokens);
  const window = windowSetting ?? number(info.model_context_window);
  return tokens && tokens > 0 && window && window > BASELINE ? { tokens, window } : undefined;
}

export async function codexUsage({ id, transcript, windowSetting }: UsageRequest): Promise<Usage | undefined> {
  const count = findLast(transcript, ['"token_count"', '"compacted"'], (record) => countOf(record, windowSetting));
  if (!count) return undefined;
  const owner = findFirst(transcript, (record) => (record.type === "session_meta" ? fields(record.payload).id : id));
  if (owner !== id) return undefined;

  const { tokens, window } = count;
  const [project, user] = await Promise.all(
    [join(process.cwd(), ".codex"), configDir()].map((folder) => readConfig(folder, LIMIT_KEY)),
  );
  const limit = number(project?.[LIMIT_KEY] ?? user?.[LIMIT_KEY]) ?? Number.POSITIVE_INFINITY;
  return {
    percent: (100 * Math.max(tokens - BASELINE, 0)) / (window - BASELINE),
    ofCompactionPoint: tokens / Math.min(window * COMPACTION_SHARE, limit),
  };
}
