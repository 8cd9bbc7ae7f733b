import { join } from "node:path";
import { fields, list } from "../../text/json.ts";
import { BackendError } from "../backend.ts";
import { configDir, environmentOf, globalConfigPath, readJson, readSettings } from "./config.ts";

/** Variables that decide where a request goes. */
const ENDPOINT_VARIABLE =
  /^(ANTHROPIC_\w*(BASE_URL|SOCKET|RESOURCE)|CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|GATEWAY|ANTHROPIC_\w+))$/;

/** Claude Code remembers its question about a key by the key's end. */
const KEY_SUFFIX_LENGTH = 20;

/** The interactive host honours a "no" to ANTHROPIC_API_KEY, but `claude -p` bills that key regardless. */
export function isDeclinedKey(env: NodeJS.ProcessEnv): boolean {
  if (!env.ANTHROPIC_API_KEY) return false;
  const rejected = list(fields(readJson(globalConfigPath(env)).customApiKeyResponses).rejected);
  return rejected.includes(env.ANTHROPIC_API_KEY.trim().slice(-KEY_SUFFIX_LENGTH));
}

/**
 * The values that keep a nested call on the thread's endpoint and account. The call runs outside the project and reads
 * the user's settings afresh, which would undo whatever the project or `--settings` laid over them.
 */
export function pinnedEnvironment(env: NodeJS.ProcessEnv, project: string | undefined): Record<string, string> {
  const user = {
    ...environmentOf(readJson(globalConfigPath(env))),
    ...environmentOf(readSettings(configDir(env))),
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
    const shared = environmentOf(readSettings(join(project, ".claude")));
    const local = environmentOf(readJson(join(project, ".claude", "settings.local.json")));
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
