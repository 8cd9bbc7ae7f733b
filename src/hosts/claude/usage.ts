import { type Fields, fields, number, parseJson, string } from "../../text/json.ts";
import { findLast } from "../../transcript/ends.ts";
import { readHostFile } from "../files.ts";
import type { Usage, UsageRequest } from "../host.ts";
import { readJson, settingsLayers } from "./config.ts";

/** Unless told otherwise, the host compacts a larger model as if its window were this. */
const AUTO_WINDOW = 400_000;
/** Models that the host compacts only once the API refuses the request. */
const COMPACTED_LATE = /-4-5\b/;
const MAX_OUTPUT_RESERVE = 20_000;
const SAFETY_MARGIN = 13_000;
const COUNTED = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"];

/** Zero at a boundary, since all usage before it is stale. */
function tokensOf(record: Fields): number | undefined {
  if (record.isSidechain === true) return undefined;
  if (record.subtype === "compact_boundary") return 0;
  const usage = record.type === "assistant" ? fields(fields(record.message).usage) : {};
  return COUNTED.reduce((sum, key) => sum + (number(usage[key]) ?? 0), 0) || undefined;
}

/** Reads `500000`, `500k` or `1m`. */
function amount(value: unknown): number | undefined {
  const [, digits, unit = ""] = /^(\d+(?:\.\d+)?)([km]?)$/i.exec(String(value)) ?? [];
  return Number(digits) * ({ k: 1e3, m: 1e6 }[unit.toLowerCase()] ?? 1) || undefined;
}

/** A flag's value on the host's command line, where the system shows it. No hook is told of flags. */
function hostFlags(): (flag: string) => string | undefined {
  const pid = Number(process.env.CLAUDE_PID);
  const args = pid ? readHostFile(`/proc/${pid}/cmdline`).split("\0") : [];
  return (flag) =>
    args.find((arg) => arg.startsWith(`${flag}=`))?.slice(flag.length + 1) ??
    args.find((_, index) => args[index - 1] === flag);
}

function chosenWindow(model: string): number | undefined {
  const variable = amount(process.env.CLAUDE_CODE_AUTO_COMPACT_WINDOW);
  if (variable) return variable;
  const flag = hostFlags();
  const given = flag("--settings");
  const inline = given ? [given.startsWith("{") ? fields(parseJson(given)) : readJson(given)] : [];
  const layers = [...inline, ...settingsLayers(process.env.CLAUDE_PROJECT_DIR)];
  const names = [model, model.replace(/\[\w+\]$/, "")];
  const perModel = layers.flatMap((layer) => names.map((name) => fields(fields(layer.modelSettings)[name])));
  const values = [flag("--autocompact"), ...[...perModel, ...layers].map((layer) => layer.autoCompactWindow)];
  return amount(values.find((value) => value !== undefined));
}

/** Measured against the window that the host compacts for, which is often far smaller than the model's. */
export function claudeUsage({ transcript, windowSetting, reported }: UsageRequest): Usage | undefined {
  const known = reported();
  const model = string(known?.model);
  const modelWindow = windowSetting ?? known?.window;
  const chosen = chosenWindow(model);
  if (!modelWindow && !chosen) return undefined;
  const tokens = findLast(transcript, ['"usage"', '"compact_boundary"'], tokensOf);
  if (!tokens) return undefined;

  const { env } = process;
  const share = (amount(env.CLAUDE_AUTOCOMPACT_PCT_OVERRIDE) ?? 0) / 100;
  const never = /^(?:1|true)$/.test(env.DISABLE_AUTO_COMPACT ?? env.DISABLE_COMPACT ?? "");
  const automatic = share || never || COMPACTED_LATE.test(model) ? Number.POSITIVE_INFINITY : AUTO_WINDOW;
  const window = Math.min(chosen ?? automatic, modelWindow ?? Number.POSITIVE_INFINITY);
  const usable = window - Math.min(amount(env.CLAUDE_CODE_MAX_OUTPUT_TOKENS) ?? MAX_OUTPUT_RESERVE, MAX_OUTPUT_RESERVE);
  const point = Math.min(usable - SAFETY_MARGIN, usable * (share || 1));
  return { percent: (100 * tokens) / window, ofCompactionPoint: never || point <= 0 ? 0 : tokens / point };
}
