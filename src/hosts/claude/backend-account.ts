import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import * as v from "valibot";
import { BackendError } from "../backend.ts";

/** Variables that decide where a request goes. */
const ENDPOINT_VARIABLE =
  /^(ANTHROPIC_\w*(BASE_URL|SOCKET|RESOURCE)|CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|GATEWAY|ANTHROPIC_\w+))$/;

/** Claude Code remembers its question about a key by the key's end. */
const KEY_SUFFIX_LENGTH = 20;

const KeyAnswers = v.object({ customApiKeyResponses: v.object({ rejected: v.array(v.string()) }) });
const Settings = v.object({ env: v.record(v.string(), v.pipe(v.unknown(), v.transform(String))) });

/** The interactive host honours a "no" to ANTHROPIC_API_KEY, but `claude -p` bills that key regardless. */
export function isDeclinedKey(env: NodeJS.ProcessEnv): boolean {
  if (!env.ANTHROPIC_API_KEY) return false;
  const rejected = readJson(globalConfigPath(env), KeyAnswers)?.customApiKeyResponses.rejected ?? [];
  return rejected.includes(env.ANTHROPIC_API_KEY.trim().slice(-KEY_SUFFIX_LENGTH));
}

/**
 * The values that keep a nested call on the thread's endpoint and account. The call runs outside the project and reads
 * the user's settings afresh, which would undo whatever the project or `--settings` laid over them.
 */
export function pinnedEnvironment(env: NodeJS.ProcessEnv, project: string | undefined): Record<string, string> {
  const user = {
    ...settingsEnvironment(globalConfigPath(env)),
    ...settingsEnvironment(join(env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude"), "settings.json")),
  };
  const pinned: Record<string, string> = {};
  if (env.CLAUDECODE) {
    // Under the host, the environment is the outcome of all its settings.
    for (const [name, value] of Object.entries(user)) {
      const actual = env[name];
      if (actual !== undefined && actual !== value) pinned[name] = actual;
    }
    requireSameEndpoint({ ...user, ...pinned }, env);
  } else if (project) {
    // By hand, nothing says whether the project was trusted, so its endpoint is neither taken nor passed over.
    const shared = settingsEnvironment(join(project, ".claude", "settings.json"));
    const local = settingsEnvironment(join(project, ".claude", "settings.local.json"));
    requireSameEndpoint({ ...shared, ...local }, { ...env, ...user });
  }
  if (isDeclinedKey({ ...env, ...user, ...pinned })) pinned.ANTHROPIC_API_KEY = "";
  return pinned;
}

function requireSameEndpoint(settings: Record<string, string>, env: NodeJS.ProcessEnv): void {
  const name = Object.keys(settings).find((key) => ENDPOINT_VARIABLE.test(key) && settings[key] !== (env[key] ?? ""));
  if (!name) return;
  throw new BackendError({
    reason: `the thread's endpoint is uncertain: the settings and the environment differ on ${name}`,
    fix: `Export the same ${name}, or set COMPACT_PLUS_PRIMARY_BACKEND to a command that uses the right endpoint.`,
  });
}

function settingsEnvironment(path: string): Record<string, string> {
  return readJson(path, Settings)?.env ?? {};
}

function globalConfigPath(env: NodeJS.ProcessEnv): string {
  return join(env.CLAUDE_CONFIG_DIR || homedir(), ".claude.json");
}

/** A missing or broken file says nothing, to the CLI as to us. */
function readJson<Output>(path: string, schema: v.GenericSchema<unknown, Output>): Output | undefined {
  try {
    return v.parse(schema, JSON.parse(readFileSync(path, "utf8").trim()));
  } catch {
    return undefined;
  }
}
