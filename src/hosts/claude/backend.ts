import { readlinkSync } from "node:fs";
import { basename, join } from "node:path";
import type { BackendRequest, Builtin, KnownFailure, Launch, LaunchPlan, OptionalFlags } from "../backend.ts";
import { isDeclinedKey, pinnedEnvironment } from "./backend-account.ts";

const SETTINGS_FILE = "settings.json";

/** No tools, no MCP servers and no saved session. The settings file turns hooks off. */
const REQUIRED_FLAGS = ["-p", "--tools", "", "--strict-mcp-config", "--no-session-persistence"];

const OPTIONAL_FLAGS: OptionalFlags = {
  // Also keeps CLAUDE.md out. `--bare` would too, but it loses a subscription login.
  "--safe-mode": ["--safe-mode"],
  "--disable-slash-commands": ["--disable-slash-commands"],
  "--effort": ["--effort", "medium"],
};

/** Without this, an `@path` in the digest is replaced by that file's content, even with no tools. */
const NO_ATTACHMENTS = { CLAUDE_CODE_DISABLE_ATTACHMENTS: "1" };

/** These tie a process to the running session, and the nested call is no part of that. */
const SESSION_VARIABLE = /^(CLAUDECODE|CLAUDE_CODE_(SESSION_ID|SSE_PORT|MESSAGING_\w+|CHILD_NOTES_DIR))$/;

const RUNS_CLAUDE = /(^|[\s;&|(/\\"'`])claude(\.exe)?["']?\s/;
/** A command that names the key, or the mode that works only with one, means to use it. */
const WANTS_API_KEY = /ANTHROPIC_API_KEY|--bare\b/;

const FAILURES: KnownFailure[] = [
  {
    pattern: /not logged in|run \/login|OAuth token (has )?(expired|revoked)/i,
    reason: "not logged in",
    fix: "Run `claude auth login`. CLAUDE_CODE_OAUTH_TOKEN alone is not enough: Claude Code hides it from hooks.",
  },
  {
    pattern: /invalid (api key|auth token)|API Error: 401/i,
    reason: "the API key was refused",
    fix: "Correct ANTHROPIC_API_KEY, or unset it and run `claude auth login`.",
  },
  {
    pattern: /credit balance is too low/i,
    reason: "no API credit left",
    fix: "Add credit, or unset ANTHROPIC_API_KEY to use a subscription.",
  },
  {
    pattern: /\(429\)|API Error: 429|rate.limit|usage limit|hit your .*limit/i,
    reason: "rate limit reached",
    fix: "Wait for the limit to reset. The next notes cover the gap.",
  },
  {
    pattern: /exceeded the \d+ output token maximum/,
    reason: "the reply outgrew its token cap",
    fix: "Raise COMPACT_PLUS_MAX_OUTPUT_TOKENS.",
  },
  {
    pattern: /issue with the selected model/i,
    reason: "unknown model",
    fix: "Name a model that your account has, as in COMPACT_PLUS_PRIMARY_BACKEND=claude:haiku.",
  },
];

export const claudeBackend: Builtin = {
  locations,
  plan,
  rejectedFlag: /^error: (unknown option|option) '.*/m,
  failures: FAILURES,
};

/** Spares a custom command the traps of `claude -p`. */
export function guardCommand(command: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const hideKey = RUNS_CLAUDE.test(command) && !WANTS_API_KEY.test(command) && isDeclinedKey(env);
  return { ...env, ...NO_ATTACHMENTS, ...(hideKey && { ANTHROPIC_API_KEY: undefined }) };
}

async function plan(command: string, request: BackendRequest): Promise<LaunchPlan> {
  const pinned = {
    ...pinnedEnvironment(request.env, request.thread && request.cwd),
    ...NO_ATTACHMENTS,
    CLAUDE_CODE_MAX_OUTPUT_TOKENS: String(request.maxOutputTokens),
  };
  const inherited = Object.entries(request.env).filter(([name]) => !SESSION_VARIABLE.test(name));
  const model = request.model ?? request.thread?.model;
  const launch = (optional: OptionalFlags): Launch => ({
    command,
    args: [
      ...REQUIRED_FLAGS,
      ...Object.values(optional).flat(),
      ...(model ? ["--model", model] : []),
      ...["--settings", join(request.scratch, SETTINGS_FILE), "--system-prompt", request.systemPrompt],
    ],
    env: { ...Object.fromEntries(inherited), ...pinned },
    input: request.input,
    // The user's settings outrank the environment, and only this file outranks them.
    files: { [SETTINGS_FILE]: JSON.stringify({ disableAllHooks: true, env: pinned }) },
  });
  return { optional: OPTIONAL_FLAGS, launch };
}

function locations(env: NodeJS.ProcessEnv): string[] {
  const paths = [env.CLAUDE_CODE_EXECPATH, executableOf(env.CLAUDE_PID)].filter((path) => path !== undefined);
  // Older releases are scripts, so their process is the runtime and not the CLI.
  return paths.filter((path) => !/^(node|bun)(\.exe)?$/.test(basename(path)));
}

function executableOf(pid: string | undefined): string | undefined {
  try {
    return readlinkSync(`/proc/${Number(pid)}/exe`);
  } catch {
    return undefined;
  }
}
