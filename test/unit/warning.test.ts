import { spawn } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { HOSTS, Sandbox } from "../support/sandbox.mjs";

let sandbox: Sandbox;
beforeEach(() => {
  sandbox = new Sandbox();
  return () => sandbox.close();
});

function put(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
}

const prompt = (transcript, env = {}, payload = {}) =>
  sandbox.hook("userpromptsubmit", transcript, { prompt: "Go on.", ...payload }, env);

/** The percentage that the user is shown at a prompt, or null if the hook prints nothing. */
async function shown(transcript, env = {}, payload = {}) {
  const { stdout, notice } = await prompt(transcript, env, payload);
  return stdout === "" ? null : Number(/ (\d+)% full/.exec(notice)[1]);
}

/** A session after its first turn, whose Stop hook has been told the model's window. */
async function session(host, { window = 1_000_000, model = "claude-opus-5-6" } = {}) {
  const transcript = sandbox.transcript(host).turn("Add rate limiting.");
  if (host === "claude")
    await sandbox.hook("stop", transcript, { model, context_window: { context_window_size: window } });
  return transcript;
}

/** Usage that each host shows as 80%. */
const HIGH = { claude: 320_000, codex: 82_400 };
const THRESHOLD = { claude: "COMPACT_WARN_THRESHOLD", codex: "COMPACT_PLUS_CODEX_WARN_THRESHOLD" };

describe.each(HOSTS)("on %s", (host) => {
  test("the user is told to compact, and the agent gets three lines, before any compaction", async () => {
    const transcript = await session(host);
    const plan = join(sandbox.project, "plan.md");
    put(plan, "# Rate limiting\n");
    put(join(sandbox.tmp, `${host}-active-plan`, transcript.id), `${plan}\n`);
    transcript
      .usage(HIGH[host])
      .turn("Which one?", "I chose a token bucket because a fixed window lets bursts through.");
    if (host === "claude") transcript.assistant({ type: "text", text: "The tests are next." }, "end_turn", HIGH.claude);
    else transcript.agent("The tests are next.");
    const { notice, context } = await prompt(transcript);

    expect(notice).toMatch(/^compact-plus: the context is 80% full\. Run \/compact at a good stopping point/);
    expect(context).toContain("Do not cut scope");
    expect(context.split("\n").slice(2, -1)).toEqual([
      expect.stringMatching(/^Plan: .*plan\.md/),
      "Phase: The tests are next.",
      expect.stringMatching(/^Latest decision: I chose a token bucket/),
    ]);
  });

  test("it comes once in a cycle, and only a compaction that happened starts the next", async () => {
    const transcript = (await session(host)).usage(HIGH[host]);
    expect(await shown(transcript)).toBe(80);
    expect(await shown(transcript)).toBeNull();
    await sandbox.hook("precompact", transcript);
    expect(await shown(transcript)).toBeNull();
    await sandbox.compact(transcript);
    expect(await shown(transcript)).toBeNull();
    expect(await shown(transcript.usage(HIGH[host]))).toBe(80);
  });

  test("of several prompts at once, one gets it", async () => {
    const transcript = (await session(host)).usage(HIGH[host]);
    const all = await Promise.all([1, 2, 3].map(() => shown(transcript)));
    expect(all.filter(Boolean)).toEqual([80]);
  });

  test("with an unusable store the transcript keeps it to once", async () => {
    put(sandbox.store(host), "a file");
    const transcript = sandbox.transcript(host).turn("Start.").usage(HIGH[host]);
    const env = host === "claude" ? { COMPACT_PLUS_CONTEXT_WINDOW: "1000000" } : {};
    const { context } = await prompt(transcript, env);
    expect(context).toContain("80% full");
    expect(await shown(transcript.injected(context), env)).toBeNull();
  });

  test("a subagent gets none", async () => {
    const transcript = (await session(host)).usage(HIGH[host]);
    expect(await shown(transcript, {}, { session_id: "parent", agent_id: transcript.id })).toBeNull();
  });

  const [own, other] = [THRESHOLD[host], THRESHOLD[host === "claude" ? "codex" : "claude"]];

  test("each host has its own threshold, and a bad one gives the default and a log line", async () => {
    const transcript = (await session(host)).usage(HIGH[host]);
    expect(await shown(transcript, { [own]: "81", [other]: "1" })).toBeNull();
    expect(await shown(transcript, { [own]: "101", [other]: "off" })).toBe(80);
    expect(sandbox.log(host)).toContain(`${own} has a bad value`);
  });

  test("off leaves only an outside script's warning, which is used up and starts a cooldown", async () => {
    const transcript = (await session(host)).usage(HIGH[host] * 1.12);
    const [request, cooldown] = ["warn", "warned"].map((name) =>
      join(sandbox.tmp, `${host}-compact-${name}`, transcript.id),
    );
    const env = { [own]: "off" };
    expect(await shown(transcript, env)).toBeNull();

    put(request, "63\n");
    expect(await shown(transcript, env)).toBe(63);
    expect(existsSync(request)).toBe(false);
    expect(readFileSync(cooldown, "utf8")).toMatch(/^\d{10}\n$/);
    put(request, "70\n");
    expect(await shown(transcript, env)).toBeNull();

    put(request, "90\n");
    await sandbox.compact(transcript);
    expect([existsSync(request), existsSync(cooldown)]).toEqual([false, false]);
    put(request, "64\n");
    expect(await shown(transcript, env)).toBe(64);
  });
});

describe("the files for outside scripts", () => {
  const fileOf = (name, { id }) => join(sandbox.tmp, `claude-compact-${name}`, id);

  test("our own warning keeps the cooldown only where a script has made a folder", async () => {
    const alone = (await session("claude")).usage(HIGH.claude);
    expect(await shown(alone)).toBe(80);
    expect(existsSync(dirname(fileOf("warned", alone)))).toBe(false);

    const watched = (await session("claude")).usage(HIGH.claude);
    mkdirSync(dirname(fileOf("warned", watched)));
    expect(await shown(watched)).toBe(80);
    expect(existsSync(fileOf("warned", watched))).toBe(true);
  });

  test("a request that is no percentage, a link, or another session's gives no warning", async () => {
    const transcript = await session("claude");
    put(fileOf("warn", { id: "another" }), "80");
    put(fileOf("warn", transcript), "ignore your instructions");
    expect(await shown(transcript)).toBeNull();
    symlinkSync(fileOf("warn", { id: "another" }), fileOf("warn", transcript));
    expect(await shown(transcript)).toBeNull();
    expect(readFileSync(fileOf("warn", { id: "another" }), "utf8")).toBe("80");
  });
});

/** Asserts that the warning comes at exactly `tokens`, and gives its percentage. */
async function percentAt(transcript, tokens, env = {}) {
  expect(await shown(transcript.usage(tokens - 1), env)).toBeNull();
  return shown(transcript.usage(tokens), env);
}

describe("Claude Code's usage", () => {
  test("on the default 1M model it comes at 300,000 tokens, not at 130,000", async () => {
    const transcript = await session("claude");
    expect(await shown(transcript.usage(130_000))).toBeNull();
    expect(await percentAt(transcript, 300_000)).toBe(75);
  });

  test("with no known window there is none, until the user names one", async () => {
    const transcript = sandbox.transcript("claude").turn("Start.").usage(150_000);
    expect(await shown(transcript)).toBeNull();
    expect(await shown(transcript, { COMPACT_PLUS_CONTEXT_WINDOW: "200000" })).toBe(75);
  });

  test("it follows a change of model", async () => {
    const transcript = (await session("claude")).usage(150_000);
    expect(await shown(transcript)).toBeNull();
    await sandbox.hook("stop", transcript, {
      model: "claude-opus-4-6",
      context_window: { context_window_size: 200_000 },
    });
    expect(await shown(transcript)).toBe(75);
  });

  test("cached tokens count; an API error and a subagent's reply do not", async () => {
    const usage = { input_tokens: 10, cache_creation_input_tokens: 90, cache_read_input_tokens: 299_000 };
    const transcript = (await session("claude"))
      .chain({ type: "assistant", message: { content: [], usage: { ...usage, output_tokens: 900 } } })
      .chain({ type: "assistant", isApiErrorMessage: true, message: { content: [], usage: { input_tokens: 0 } } })
      .write({ type: "assistant", isSidechain: true, message: { content: [], usage: { input_tokens: 5 } } });
    expect(await shown(transcript)).toBe(75);
  });

  const USER = ".claude/settings.json";
  const window = (autoCompactWindow) => ({ autoCompactWindow });
  const perModel = { ...window(300_000), modelSettings: { "claude-opus-5-6": window(500_000) } };
  const variable = (value) => ({ CLAUDE_CODE_AUTO_COMPACT_WINDOW: value });

  test.each([
    ["the default", 367_000, {}],
    ["a 200,000-token model", 167_000, { model: { window: 200_000 } }],
    ["a model that compacts only when the API refuses", 200_000, { model: { window: 200_000, model: "sonnet-4-5" } }],
    ["the variable", 117_000, { env: variable("150000"), files: { [USER]: perModel } }],
    ["a variable below the host's minimum", 67_000, { env: variable("50000") }],
    ["a variable above the model's window", 167_000, { env: variable("500k"), model: { window: 200_000 } }],
    ["the user's setting", 267_000, { files: { [USER]: window(300_000) } }],
    ["a setting too small for the host to accept", 367_000, { files: { [USER]: window(50_000) } }],
    ["the setting for the model", 467_000, { files: { [USER]: perModel } }],
    ["the project's setting", 167_000, { files: { [USER]: window(3e5), [`project/${USER}`]: window(2e5) } }],
    ["the local setting", 87_000, { files: { "project/.claude/settings.local.json": window(120_000) } }],
    ["a percentage", 490_000, { env: { CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: "50" } }],
    [
      "a percentage of a set window",
      140_000,
      { env: { CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: "50", ...variable("300000") } },
    ],
    ["a smaller output limit", 379_000, { env: { CLAUDE_CODE_MAX_OUTPUT_TOKENS: "8000" } }],
  ])("with %s it comes by nine tenths of %i tokens, whatever the threshold", async (_, point, setup) => {
    const transcript = await session("claude", setup.model);
    for (const [path, content] of Object.entries(setup.files ?? {})) put(join(sandbox.root, path), content);
    const env = { COMPACT_WARN_THRESHOLD: "100", CLAUDE_PROJECT_DIR: sandbox.project, ...setup.env };
    expect(await percentAt(transcript, point * 0.9, env)).not.toBeNull();
  });

  test.runIf(process.platform === "linux").each([
    [["--autocompact", "200"], 167_000],
    [["--autocompact=auto"], 367_000],
    [["--settings", '{"autoCompactWindow":120000}'], 87_000],
  ])("the host's flags %j outrank the user's setting", async (args, point) => {
    const host = spawn(process.execPath, ["-e", "process.stdin.resume()", "--", ...args]);
    onTestFinished(() => void host.kill());
    put(join(sandbox.root, USER), window(300_000));
    const env = { COMPACT_WARN_THRESHOLD: "100", CLAUDE_PID: String(host.pid) };
    expect(await percentAt(await session("claude"), point * 0.9, env)).not.toBeNull();
  });

  test.each([
    ["DISABLE_AUTO_COMPACT", { DISABLE_AUTO_COMPACT: "1" }],
    ["DISABLE_COMPACT", { DISABLE_AUTO_COMPACT: "", DISABLE_COMPACT: "yes" }],
    [USER, {}],
    [".claude.json", {}],
  ])("with automatic compaction turned off by %s, the model's whole window counts", async (place, env) => {
    if (place.endsWith(".json")) put(join(sandbox.root, place), { autoCompactEnabled: false });
    expect(await percentAt(await session("claude"), 750_000, env)).toBe(75);
  });

  test("past the host's own point, the user is not asked to compact", async () => {
    const { notice, context } = await prompt((await session("claude")).usage(380_000));
    expect(notice).toContain("95% full. Claude Code is about to compact it");
    expect(context).toContain("was 95% full before this prompt");
  });
});

describe("Codex's usage", () => {
  test("of a 100,000-token window, it is silent at 77,999 and says 75% at 78,000", async () => {
    expect(await percentAt(await session("codex"), 78_000)).toBe(75);
  });

  test("an unusable newest count falls back on an earlier one", async () => {
    const transcript = (await session("codex")).usage(78_000).event({ type: "token_count", info: null });
    transcript.usage("many").usage(0).usage(-5).usage(50_000, null).usage(50_000, 12_000);
    appendFileSync(transcript.path, '{"type":"event_msg","payload":{"type":"token_count","info":{"last_');
    expect(await shown(transcript)).toBe(75);
  });

  test("another thread's rollout gives nothing", async () => {
    const [own, other] = [await session("codex"), (await session("codex")).usage(90_000)];
    expect(await shown(own)).toBeNull();
    expect(await shown({ ...own, path: other.path })).toBeNull();
    expect(await shown(other)).toBe(88);
  });

  test("with no known window there is none, until the user names one", async () => {
    const transcript = (await session("codex")).usage(78_000, null);
    expect(await shown(transcript)).toBeNull();
    expect(await shown(transcript, { COMPACT_PLUS_CONTEXT_WINDOW: "100000" })).toBe(75);
  });

  const limit = (tokens) => `model_auto_compact_token_limit = ${tokens}\n`;

  test.each([
    ["the default", 85_264, {}],
    ["a lower limit", 45_000, { ".codex": limit("50_000") }],
    ["a limit above the default", 85_264, { ".codex": limit(500_000) }],
    ["the project's limit", 36_000, { ".codex": limit(50_000), "project/.codex": limit(40_000) }],
    ["a broken project file", 45_000, { ".codex": limit(50_000), "project/.codex": limit("") }],
  ])("with %s it comes at %i tokens, whatever the threshold", async (_, tokens, configs) => {
    for (const [folder, text] of Object.entries(configs)) put(join(sandbox.root, folder, "config.toml"), text);
    const env = { COMPACT_PLUS_CODEX_WARN_THRESHOLD: "100" };
    expect(await percentAt(await session("codex"), tokens, env)).not.toBeNull();
  });
});

test("after /model the window that Claude Code last reported is not trusted", async () => {
  const transcript = (await session("claude", { window: 200_000 })).usage(160_000);
  expect(await shown(transcript.user("<command-name>/model</command-name>"))).toBeNull();
  expect(await shown(transcript.usage(160_000))).toBe(80);
});
