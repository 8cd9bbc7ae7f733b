import * as v from "valibot";

interface Definition<T> {
  schema: () => v.GenericSchema<string, T>;
  fallback: T;
}

const define = <T>(fallback: T, schema: () => v.GenericSchema<string, T>): Definition<T> => ({ schema, fallback });

function numeric(min: number, max: number, shape = /^\d+$/): v.GenericSchema<string, number> {
  return v.pipe(v.string(), v.trim(), v.regex(shape), v.transform(Number), v.minValue(min), v.maxValue(max));
}

const whole = (fallback: number, min: number, max = 1e9): Definition<number> =>
  define(fallback, () => numeric(min, max));
const derived = (min: number, max = 1e9): Definition<number | undefined> =>
  define<number | undefined>(undefined, () => numeric(min, max));
const seconds = (fallback: number, max: number): Definition<number> =>
  define(fallback, () => numeric(0, max, /^\d+(?:\.\d+)?$/));
const text = (): Definition<string | undefined> =>
  define<string | undefined>(undefined, () => v.pipe(v.string(), v.trim()));
const flag = (fallback: boolean): Definition<boolean> =>
  define(fallback, () =>
    v.pipe(
      v.string(),
      v.trim(),
      v.regex(/^(?:[01]|true|false)$/i),
      v.transform((value) => /1|true/i.test(value)),
    ),
  );
const percent = (): Definition<number | "off"> =>
  define<number | "off">(75, () =>
    v.union([v.pipe(v.string(), v.trim(), v.toLowerCase(), v.literal("off")), numeric(1, 100)]),
  );

/** Most other languages take flags as a leading `(?i)`, which JavaScript rejects. */
function globalPattern(source: string): RegExp {
  const [prefix = "", flags = ""] = /^\(\?([ims]+)\)/.exec(source) ?? [];
  return new RegExp(source.slice(prefix.length), `g${flags}`);
}

const DEFINITIONS = {
  PRIMARY_BACKEND: text(),
  FALLBACK_BACKEND: text(),
  BACKEND_TIMEOUT: seconds(80, 86_400),
  NOTES_WAIT: seconds(60, 170),
  SUBAGENT_NOTES: flag(false),
  MAX_OUTPUT_TOKENS: whole(4096, 1),
  TWO_PASS: flag(true),
  TRANSCRIPT_MODE: define<"incremental" | "head-tail" | "tail">("incremental", () =>
    v.pipe(v.string(), v.trim(), v.toLowerCase(), v.picklist(["incremental", "head-tail", "tail"])),
  ),
  TRANSCRIPT_HEAD_TURNS: whole(5, 0),
  TRANSCRIPT_TAIL_TURNS: whole(25, 1),
  TRANSCRIPT_HEAD_KB: whole(10, 0, 10_000),
  TRANSCRIPT_TAIL_KB: whole(40, 1, 10_000),
  DIGEST_KB: derived(1, 40_000),
  RAW_DELTA_FACTOR: whole(0, 0),
  INCREMENTAL_REFRESH: whole(10, 0),
  SQUASH_ENABLED: flag(true),
  SQUASH_READ_LINES: whole(100, 0),
  SQUASH_BASH_CHARS: whole(500, 0),
  BRIEFING_CHARS: whole(20_000, 2000, 20_000),
  WARN_THRESHOLD: percent(),
  CODEX_WARN_THRESHOLD: percent(),
  CONTEXT_WINDOW: derived(1000),
  REDACT: define<RegExp | undefined>(undefined, () => v.pipe(v.string(), v.transform(globalPattern))),
  HOME: text(),
  RETENTION_DAYS: whole(30, 1, 36_500),
  DEBUG: flag(false),
};

export type SettingName = keyof typeof DEFINITIONS;
export type Settings = <Name extends SettingName>(name: Name) => (typeof DEFINITIONS)[Name]["fallback"];

export const SETTING_NAMES = Object.keys(DEFINITIONS) as SettingName[];

export function variableOf(name: SettingName): string {
  return name === "WARN_THRESHOLD" ? "COMPACT_WARN_THRESHOLD" : `COMPACT_PLUS_${name}`;
}

/** Each setting is parsed when it is first asked for, so a routine hook pays only for those it uses. */
export function settingsFrom(env: NodeJS.ProcessEnv, onBadValue: (variable: string) => void): Settings {
  const parsed = new Map<SettingName, unknown>();
  const parse = (name: SettingName): unknown => {
    const { schema, fallback } = DEFINITIONS[name];
    const value = env[variableOf(name)];
    // An empty backend means none. Any other empty setting is as good as unset.
    if (value === undefined || (value === "" && !name.endsWith("_BACKEND"))) return fallback;
    try {
      return v.parse(schema(), value);
    } catch {
      onBadValue(variableOf(name));
      return fallback;
    }
  };
  return (name) => {
    if (!parsed.has(name)) parsed.set(name, parse(name));
    return parsed.get(name) as (typeof DEFINITIONS)[typeof name]["fallback"];
  };
}

export function badVariables(env: NodeJS.ProcessEnv): string[] {
  const bad: string[] = [];
  const settings = settingsFrom(env, (variable) => bad.push(variable));
  for (const name of SETTING_NAMES) settings(name);
  return bad;
}
