import { join } from "node:path";
import { type Fields, fields, number } from "../../text/json.ts";
import { findFirst, findLast } from "../../transcript/ends.ts";
import { flagValues, hostArguments } from "../files.ts";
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

/** The user's own compaction point, from the strongest place that sets one. */
async function tokenLimit(): Promise<number> {
  const args = hostArguments(process.ppid);
  const given = flagValues(args, "-c", "--config").find((override) => override.split("=")[0]?.trim() === LIMIT_KEY);
  const [profile] = flagValues(args, "-p", "--profile");
  // Codex passes over the file of a project that is not trusted, even a broken one.
  const layers = await Promise.all([
    readConfig(join(process.cwd(), ".codex"), LIMIT_KEY).catch(() => undefined),
    profile ? readConfig(configDir(), LIMIT_KEY, `${profile}.config.toml`) : undefined,
    readConfig(configDir(), LIMIT_KEY),
  ]);
  const limits = [Number(given?.replace(/^.*=|_/g, "")), ...layers.map((layer) => number(layer?.[LIMIT_KEY]))];
  return limits.find(Boolean) ?? Number.POSITIVE_INFINITY;
}

export async function codexUsage({ id, transcript, windowSetting, isHigh }: UsageRequest): Promise<Usage | undefined> {
  const count = findLast(transcript, ['"token_count"', '"compacted"'], (record) => countOf(record, windowSetting));
  if (!count) return undefined;
  const { tokens, window } = count;
  const usage = {
    percent: (100 * Math.max(tokens - BASELINE, 0)) / (window - BASELINE),
    ofCompactionPoint: tokens / Math.min(window * COMPACTION_SHARE, await tokenLimit()),
  };
  if (!isHigh(usage)) return undefined;
  const owner = findFirst(transcript, (record) => (record.type === "session_meta" ? fields(record.payload).id : id));
  return owner === id ? usage : undefined;
}
