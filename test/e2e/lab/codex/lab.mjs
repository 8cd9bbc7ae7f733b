import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { codexBinary } from "../binaries.mjs";
import { findFiles } from "../files.mjs";
import { PLUGIN, publish } from "../marketplace.mjs";
import { NESTED_HEADER, startMock } from "../mock.mjs";
import { createScratch, NESTED_VARIABLE } from "../scratch.mjs";
import { openTerminal } from "../terminal.mjs";
import { responsesApi } from "./api.mjs";
import { trustHooks } from "./app-server.mjs";
import { toolReplies } from "./replies.mjs";
import { openSession } from "./session.mjs";

// Codex compacts on the server only for a provider named OpenAI.
const configToml = ({ url, project, model, sandbox, serverSide, config }) => `model = "${model}"
model_provider = "mock"
approval_policy = "on-request"
sandbox_mode = "${sandbox}"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.daemon_auto_start = false
features.remote_plugin = false
features.apps = false
${config}

[projects.${JSON.stringify(project)}]
trust_level = "trusted"

[model_providers.mock]
name = "${serverSide ? "OpenAI" : "mock"}"
base_url = "${url}/v1"
env_key = "MOCK_API_KEY"
env_http_headers = { "${NESTED_HEADER}" = "${NESTED_VARIABLE}" }
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`;

/**
 * A scratch Codex. `env` reaches the host and its hooks. `model: "gpt-5.5"` has direct tools instead of code mode.
 * `serverSide` gives opaque summaries, as OpenAI's service does. `config` is more TOML, with dotted keys only.
 * Give another lab's `scratch` to share its home and project.
 */
export async function createCodexLab(options = {}) {
  const { env = {}, model = "gpt-6.2-sol", sandbox = "workspace-write", serverSide = false, config = "" } = options;
  const { scratch = createScratch() } = options;
  const mock = await startMock(scratch, responsesApi);
  const binary = codexBinary();
  const configDir = join(scratch.home, ".codex");
  mkdirSync(configDir);
  const toml = configToml({ url: mock.url, project: scratch.project, model, sandbox, serverSide, config });
  writeFileSync(join(configDir, "config.toml"), toml);
  Object.assign(scratch.env, { CODEX_HOME: configDir, MOCK_API_KEY: "dummy", ...env });

  const lab = {
    ...scratch,
    scratch,
    ...toolReplies(model),
    binary,
    configDir,
    mock,
    /** Runs `codex` once. Gives `{ code, stdout, stderr }`. */
    cli: (args, runOptions) => scratch.run(binary, args, runOptions),
    /**
     * Installs the plugin with the host's own commands and, unless `trust` is false, gives the result of `lab.trust()`.
     * See `publish` for `from` and `source`.
     */
    async install({ trust = true, ...where } = {}) {
      await scratch.mustRun(binary, ["plugin", "marketplace", "add", await publish(scratch, where)]);
      await scratch.mustRun(binary, ["plugin", "add", PLUGIN]);
      return trust ? lab.trust() : undefined;
    },
    trust: () => trustHooks(lab),
    /** What the user types to invoke one of the plugin's skills. */
    skill: (name) => `$compact-plus:${name}`,
    /** Starts a thread. See `openSession` for the options. */
    start: (sessionOptions) => openSession(lab, sessionOptions),
    /** Starts the terminal interface, as a plain terminal (see `openTerminal`). Needs tmux. */
    async tui({ args = [] } = {}) {
      const terminal = await openTerminal(lab, [binary, ...args]);
      // The input box comes before the thread does, and ignores Enter until the footer names the model.
      await terminal.shows(new RegExp(`${model} \\w+ ·`, "i"));
      return terminal;
    },
    /** The newest rollout of a thread or subagent, if it has one yet. */
    transcriptPath: (thread) => findFiles(configDir, `sessions/**/*-${thread}*.jsonl`).at(-1),
  };
  return lab;
}
