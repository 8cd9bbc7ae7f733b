import { description, license, name, version } from "../package.json";

/** In seconds. The longest wait is NOTES_WAIT, at most 170, and a huge transcript may have to be read after it. */
const WAITING_TIMEOUT = 200;
const QUICK_TIMEOUT = 10;

type Handler = Record<string, string | number>;

/** Codex ignores `args`, so all is in the command string. */
function handler(subcommand: string, timeout: number, more: Handler = {}): Handler {
  return { type: "command", command: `node "\${CLAUDE_PLUGIN_ROOT}/compact-plus.mjs" ${subcommand}`, timeout, ...more };
}

/** The parts keep to their own budget. Codex's default limit counts bytes, and would cut the middle out of Japanese. */
function injecting(subcommand: string, more: Handler = {}): Handler {
  return handler(subcommand, WAITING_TIMEOUT, { additionalContextLimit: 0, ...more });
}

/** A status message is shown while its hook runs, so the routine hooks have none. */
const SHARED_HOOKS = {
  PreCompact: [{ hooks: [handler("precompact", QUICK_TIMEOUT, { statusMessage: "Saving the working state" })] }],
  SessionStart: [
    {
      matcher: "compact|resume|fork",
      hooks: [
        injecting("sessionstart record", { statusMessage: "Restoring your words" }),
        injecting("sessionstart state", { statusMessage: "Restoring the working state" }),
      ],
    },
  ],
  PostCompact: [{ hooks: [handler("postcompact", QUICK_TIMEOUT)] }],
  UserPromptSubmit: [{ hooks: [injecting("userpromptsubmit")] }],
  Stop: [{ hooks: [handler("stop", QUICK_TIMEOUT)] }],
};

const CODEX_HOOKS = { PostToolUse: [{ hooks: [injecting("posttooluse")] }] };

const manifest = { name, version, description, author: { name }, license };

/** By path from the repository's root. Both hosts read the one marketplace file. */
export const MANIFESTS: Record<string, object> = {
  ".claude-plugin/marketplace.json": {
    name,
    description,
    owner: { name },
    plugins: [{ name, source: "./plugin", description }],
  },
  "plugin/.claude-plugin/plugin.json": manifest,
  "plugin/.codex-plugin/plugin.json": {
    ...manifest,
    skills: "./skills/",
    hooks: ["./hooks/hooks.json", "./hooks/codex.json"],
  },
  "plugin/hooks/hooks.json": { hooks: SHARED_HOOKS },
  "plugin/hooks/codex.json": { hooks: CODEX_HOOKS },
};
