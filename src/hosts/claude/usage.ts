import { type Fields, fields, number, parseJson, string } from "../../text/json.ts";
import { findLast } from "../../transcript/ends.ts";
import { flagValues, hostArguments, readHostFile } from "../files.ts";
import type { Usage, UsageRequest } from "../host.ts";
import { globalConfigPath, readJson, settingsLayers } from "./config.ts";

/** Unless told otherwise, the host compacts a larger model as if its window were this. */
const AUTO_WINDOW = 400_000;
const MIN_WINDOW = 100_000;
/** Models that the host compacts only once the API refuses the request. */
const COMPACTED_LATE = /-4-5\b/;
const MAX_OUTPUT_RESERVE = 20_000;
const SAFETY_MARGIN = 13_000;
const COUNTED = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"];

const MODEL_COMMAND = "<command-name>/model<";

/** Zero at a boundary, since all usage before it is stale, and at a change of model, since the window we know is. */
function tokensOf(record: Fields): number | undefined {
  if (record.isSidechain === true) return undefined;
  if (record.subtype === "compact_boundary") return 0;
  if (string(record.content ?? fields(record.message).content).startsWith(MODEL_COMMAND)) return 0;
  const usage = record.type === "assistant" ? fields(fields(record.message).usage) : {};
  return COUNTED.reduce((sum, key) => sum + (number(usage[key]) ?? 0), 0) || undefined;
}

/** Reads `500000`, `500k` or `1m`. */
function amount(value: unknown): number | undefined {
  const [, digits, unit = ""] = /^(\d+(?:\.\d+)?)([km]?)$/i.exec(String(value)) ?? [];
  return Number(digits) * ({ k: 1e3, m: 1e6 }[unit.toLowerCase()] ?? 1) || undefined;
}

/** The settings of the running host, strongest first. */
function liveSettings(args: readonly string[]): Fields[] {
  const [given] = flagValues(args, "--settings");
  const inline = given ? [given.trimStart().startsWith("{") ? fields(parseJson(given)) : readJson(given)] : [];
  return [...inline, ...settingsLayers(process.env.CLAUDE_PROJECT_DIR)];
}

/** The compaction window that the user set. The host reads each of the three places in its own way. */
function chosenWindow(args: readonly string[], layers: readonly Fields[], model: string): number | undefined {
  const variable = amount(process.env.CLAUDE_CODE_AUTO_COMPACT_WINDOW);
  if (variable) return Math.max(variable, MIN_WINDOW);

  const [flag] = flagValues(args, "--autocompact");
  if (flag) {
    // `auto` overrules the settings, and `200` is short for `200k`.
    const size = amount(flag);
    return size && size < MIN_WINDOW ? size * 1000 : size;
  }

  const names = [model, model.replace(/\[\w+\]$/, "")];
  const perModel = layers.flatMap((layer) => names.map((name) => fields(fields(layer.modelSettings)[name])));
  const settings = [...perModel, ...layers].map((layer) => layer.autoCompactWindow);
  return number(settings.find((value) => value === "auto" || (number(value) ?? 0) >= MIN_WINDOW));
}

function neverCompacts(layers: readonly Fields[]): boolean {
  const { DISABLE_AUTO_COMPACT, DISABLE_COMPACT } = process.env;
  if ([DISABLE_AUTO_COMPACT, DISABLE_COMPACT].some((value) => /^(?:1|true|yes|on)$/i.test(value ?? ""))) return true;
  const enabled = layers.find((layer) => "autoCompactEnabled" in layer)?.autoCompactEnabled;
  // That file can be megabytes long, which is too much to parse at each prompt.
  return enabled === undefined ? /"autoCompactEnabled":\s*false/.test(readHostFile(globalConfigPath())) : !enabled;
}

/** Measured against the window that the host compacts for, which is often far smaller than the model's. */
export function claudeUsage({ transcript, windowSetting, reported, isHigh }: UsageRequest): Usage | undefined {
  const { env } = process;
  const known = reported();
  const model = string(known?.model);
  const modelWindow = windowSetting ?? known?.window;
  const args = hostArguments(Number(env.CLAUDE_PID));
  const layers = liveSettings(args);
  const chosen = chosenWindow(args, layers, model);
  if (!modelWindow && !chosen) return undefined;
  const tokens = findLast(transcript, ['"usage"', '"compact_boundary"', MODEL_COMMAND], tokensOf);
  if (!tokens) return undefined;

  const share = (amount(env.CLAUDE_AUTOCOMPACT_PCT_OVERRIDE) ?? 0) / 100;
  const late = !chosen && COMPACTED_LATE.test(model);
  const reserve = Math.min(amount(env.CLAUDE_CODE_MAX_OUTPUT_TOKENS) ?? MAX_OUTPUT_RESERVE, MAX_OUTPUT_RESERVE);
  const measure = (never: boolean): Usage => {
    const automatic = share || never || late ? Number.POSITIVE_INFINITY : AUTO_WINDOW;
    const window = Math.min(chosen ?? automatic, modelWindow ?? Number.POSITIVE_INFINITY);
    const usable = window - reserve;
    const point = Math.min(late ? window : usable - SAFETY_MARGIN, share ? usable * share : window);
    return { percent: (100 * tokens) / window, ofCompactionPoint: never || point <= 0 ? 0 : tokens / point };
  };
  if (!isHigh(measure(false))) return undefined;
  const usage = measure(neverCompacts(layers));
  return isHigh(usage) ? usage : undefined;
}
