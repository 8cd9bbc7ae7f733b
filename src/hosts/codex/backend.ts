import { realpathSync } from "node:fs";
import { basename, join } from "node:path";
import * as v from "valibot";
import type { BackendRequest, Builtin, KnownFailure, Launch, LaunchPlan, OptionalFlags } from "../backend.ts";
import { BackendError } from "../backend.ts";
import { EXECUTABLE_SUFFIX, pathFolders } from "../executable.ts";
import { threadProvider } from "./backend-provider.ts";

const INSTRUCTIONS_FILE = "instructions.md";

/** Nothing that runs a program or reaches a third party: apps are MCP servers, and `notify` is a hook. */
const REQUIRED_FLAGS = [
  ...["exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only"],
  ...["hooks", "plugins", "apps", "shell_tool"].flatMap((feature) => ["--disable", feature]),
  ...["notify=[]", 'web_search="disabled"'].flatMap((setting) => ["-c", setting]),
];

/** A CLI that does not know one of these features has no such switch, and the sandbox still holds. */
const OPTIONAL_FEATURES = [
  "unbounded_connection_retries",
  "multi_agent",
  "goals",
  "view_image",
  "sleep_tool",
  "image_generation",
];

/** These cut the request to a quarter. Values are TOML. */
const OPTIONAL_SETTINGS = {
  project_doc_max_bytes: "0",
  "agents.enabled": "false",
  "skills.include_instructions": "false",
  include_permissions_instructions: "false",
  include_environment_context: "false",
  "tools.experimental_request_user_input.enabled": "false",
  model_reasoning_effort: '"low"',
};

const FAILURES: KnownFailure[] = [
  {
    pattern: /status:? 401|not logged in|(log|sign) in again/i,
    reason: "not logged in",
    fix: "Run `codex login`, or correct the provider's API key.",
  },
  {
    pattern: /missing environment variable/i,
    reason: "the provider's API key is not set",
    fix: "Put the variable that the provider's `env_key` names into .env in CODEX_HOME.",
  },
  {
    pattern: /status:? 429|rate.limit|usage limit|quota exceeded/i,
    reason: "rate limit reached",
    fix: "Wait for the limit to reset. The next notes cover the gap.",
  },
  {
    pattern: /model provider .* not found/i,
    reason: "the thread's provider is not in config.toml",
    fix: "Define the provider in config.toml, not only in a profile or with -c.",
  },
  {
    pattern: /model_not_found|model\b.*\b(not supported|does not exist|not found)/i,
    reason: "unknown model",
    fix: "Name a model that your provider has: COMPACT_PLUS_PRIMARY_BACKEND=codex:<model>.",
  },
];

const McpServers = v.pipe(v.string(), v.parseJson(), v.array(v.object({ name: v.string() })));

export const codexBackend: Builtin = {
  locations,
  plan,
  rejectedFlag: /^error: (unknown feature flag|unknown configuration field|unexpected argument).*|^in `agents`/im,
  failures: FAILURES,
};

async function plan(
  command: string,
  request: BackendRequest,
  run: (launch: Launch) => Promise<string>,
): Promise<LaunchPlan> {
  const { env, thread, systemPrompt, input } = request;
  const provider = thread && threadProvider(thread, env);
  const model = request.model ?? thread?.model;
  const servers = await run({ command, args: ["mcp", "list", "--json", "--disable", "plugins"], env, input: "" });
  const required = [
    ...REQUIRED_FLAGS,
    ...disableServers(servers),
    ...(provider ? ["-c", `model_provider=${tomlString(provider)}`] : []),
    ...(model ? ["--model", model] : []),
  ];
  const launch = (optional: OptionalFlags): Launch => ({
    command,
    args: [...required, ...Object.values(optional).flat(), "-"],
    env,
    input: optional.model_instructions_file ? input : `${systemPrompt}\n\n${input}`,
    files: { [INSTRUCTIONS_FILE]: systemPrompt },
  });
  return { optional: optionalFlags(join(request.scratch, INSTRUCTIONS_FILE)), launch };
}

function optionalFlags(instructionsPath: string): OptionalFlags {
  const settings = { ...OPTIONAL_SETTINGS, model_instructions_file: tomlString(instructionsPath) };
  return Object.fromEntries([
    ...OPTIONAL_FEATURES.map((feature) => [feature, ["--disable", feature]]),
    ...Object.entries(settings).map(([key, value]) => [key, ["-c", `${key}=${value}`]]),
  ]);
}

/** Codex has no switch for all MCP servers. An inline table, unlike a dotted key, can hold any name. */
function disableServers(listing: string): string[] {
  const servers = v.safeParse(McpServers, listing);
  if (!servers.success) {
    throw new BackendError({
      reason: "could not list the MCP servers to turn them off",
      fix: "Check that `codex mcp list --json` works, or update Codex.",
    });
  }
  const entries = servers.output.map(({ name }) => `${tomlString(name)}={enabled=false}`);
  return entries.length > 0 ? ["-c", `mcp_servers={${entries.join(",")}}`] : [];
}

/** A JSON string is also a TOML one. */
function tomlString(text: string): string {
  return JSON.stringify(text);
}

/** Codex puts two folders on its hooks' PATH: one of links to its executable, and one from its own package. */
function locations(env: NodeJS.ProcessEnv): string[] {
  return pathFolders(env).flatMap((folder) => {
    if (basename(folder) === "codex-path") return [join(folder, "..", "bin", `codex${EXECUTABLE_SUFFIX}`)];
    return basename(folder).startsWith("codex-arg0") ? linkTarget(join(folder, "apply_patch")) : [];
  });
}

function linkTarget(path: string): string[] {
  try {
    return [realpathSync(path)];
  } catch {
    return [];
  }
}
