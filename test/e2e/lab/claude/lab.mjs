import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { claudeBinary } from "../binaries.mjs";
import { findFiles } from "../files.mjs";
import { PLUGIN, publish } from "../marketplace.mjs";
import { startMock } from "../mock.mjs";
import { createScratch } from "../scratch.mjs";
import { messagesApi } from "./api.mjs";
import { openSession } from "./session.mjs";
import { openTui } from "./tui.mjs";

const DUMMY_KEY = "sk-ant-dummy-key-for-the-local-mock";

function writeConfig(configDir, project, settings) {
  const firstRunAnswers = {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: [DUMMY_KEY.slice(-20)], rejected: [] },
    projects: { [project]: { hasTrustDialogAccepted: true } },
  };
  mkdirSync(configDir);
  writeFileSync(join(configDir, ".claude.json"), JSON.stringify(firstRunAnswers));
  writeFileSync(join(configDir, "settings.json"), JSON.stringify(settings));
}

/**
 * A scratch Claude Code. `env` reaches the host and its hooks; `settings` is the user's settings.json.
 * Give another lab's `scratch` to share its home and project.
 */
export async function createClaudeLab({ env = {}, settings = {}, scratch = createScratch() } = {}) {
  const mock = await startMock(scratch, messagesApi);
  const binary = claudeBinary();
  const configDir = join(scratch.home, ".claude");
  writeConfig(configDir, scratch.project, settings);
  Object.assign(scratch.env, {
    CLAUDE_CONFIG_DIR: configDir,
    ANTHROPIC_API_KEY: DUMMY_KEY,
    ANTHROPIC_BASE_URL: mock.url,
    CLAUDE_CODE_MAX_RETRIES: "0",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_TELEMETRY: "1",
    DISABLE_ERROR_REPORTING: "1",
    DISABLE_AUTOUPDATER: "1",
    ...env,
  });

  const lab = {
    ...scratch,
    scratch,
    binary,
    configDir,
    mock,
    /** Runs `claude` once. Gives `{ code, stdout, stderr }`. */
    cli: (args, options) => scratch.run(binary, args, options),
    /** Installs the plugin with the host's own commands. See `publish` for `from` and `source`. */
    async install(options) {
      await scratch.mustRun(binary, ["plugin", "marketplace", "add", await publish(scratch, options)]);
      await scratch.mustRun(binary, ["plugin", "install", PLUGIN]);
    },
    /** Starts a headless session. See `openSession` for `options`. */
    start: async (options) => openSession(lab, options),
    /** Starts a session in the terminal interface. Needs tmux. */
    tui: (options) => openTui(lab, options),
    /** The transcript of a session or subagent, if it has one yet. */
    transcriptPath: (thread) => findFiles(configDir, `projects/**/{,agent-}${thread}.jsonl`)[0],

    /** What the user types to invoke one of the plugin's skills. */
    skill: (name) => `/compact-plus:${name}`,
    /** A reply that calls any tool. */
    tool: (name, input) => ({ calls: [{ name, input }] }),
    /** A reply that runs a command. */
    shell: (command) => lab.tool("Bash", { command }),
    /** A reply that creates a file in the project. */
    write: (path, content) => lab.tool("Write", { file_path: join(scratch.project, path), content }),
    /** The replies that start a subagent and wait for it. Queue its own with `mock.queue("subagent", ...)`. */
    delegate: (task) => [lab.tool("Agent", { description: "Delegated task", prompt: task, run_in_background: false })],
  };
  return lab;
}
