import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { build } from "esbuild";
import { afterAll, beforeAll, beforeEach, describe, expect, it, vi } from "vitest";
import { MAX_REPLY_BYTES } from "../../src/notes/backend/protocol.ts";
import type { BackendCall, BackendResult } from "../../src/notes/backend/run.ts";

vi.setConfig({ testTimeout: 30_000 });

const ENTRY = `
  import { json } from "node:stream/consumers";
  import { runBackend } from "../../src/notes/backend/run.ts";
  import { supervise } from "../../src/notes/backend/supervisor.ts";
  if (process.argv[2] === "supervise") supervise();
  else {
    const [spec, call] = await json(process.stdin);
    console.log(JSON.stringify(await runBackend(spec, { ...call, env: process.env })));
  }
`;
const KEY = "sk-ant-dummy-key-for-the-local-mock";
/** Records the ids of the shell, its child and its supervisor, then hangs. */
const HANG = 'trap "" TERM; sleep 600 & echo $$ $! $PPID > "$HOME/pids"; wait';

interface FakeCall {
  args: string[];
  env: NodeJS.ProcessEnv;
  input: string;
  folder: string[];
  settings: unknown;
}

const root = realpathSync(mkdtempSync(join(tmpdir(), "backend tést ")));
const bundle = join(root, "bundle.mjs");
let home: string;

beforeAll(async () => {
  const stdin = { contents: ENTRY, resolveDir: import.meta.dirname };
  const banner = { js: 'const require = (await import("node:module")).createRequire(import.meta.url);' };
  await build({ stdin, banner, bundle: true, platform: "node", format: "esm", outfile: bundle });
});
beforeEach(() => {
  home = mkdtempSync(join(root, "home"));
  for (const name of ["tmp", "bin"]) mkdirSync(join(home, name));
  // PATH holds only these, so no test can reach a real CLI.
  for (const tool of ["cat", "sleep", "yes", "ls", "mktemp", "rm"]) {
    const path = spawnSync("which", [tool], { encoding: "utf8" }).stdout.trim();
    symlinkSync(path, join(home, "bin", tool));
  }
});
afterAll(() => rmSync(root, { recursive: true }));

function startWorker(spec: string, overrides: Partial<BackendCall> = {}, env: NodeJS.ProcessEnv = {}): ChildProcess {
  const call: BackendCall = {
    input: "the digest",
    systemPrompt: "the prompt",
    sessionId: "s1",
    transcriptPath: "/t.jsonl",
    maxOutputTokens: 4096,
    timeoutSeconds: 0,
    cwd: home,
    thread: { host: "claude", model: undefined, provider: undefined },
    ...overrides,
  };
  const base = { HOME: home, TMPDIR: join(home, "tmp"), PATH: join(home, "bin") };
  const worker = spawn(process.execPath, [bundle], { env: { ...base, ...env } });
  worker.stdin.end(JSON.stringify([spec, call]));
  return worker;
}

async function resultOf(worker: ChildProcess): Promise<BackendResult> {
  const result = JSON.parse(await text(worker.stdout as NodeJS.ReadableStream));
  expect(readdirSync(join(home, "tmp"))).toEqual([]);
  return result;
}

function run(...args: Parameters<typeof startWorker>): Promise<BackendResult> {
  return resultOf(startWorker(...args));
}

function write(path: string, content: string | object): void {
  mkdirSync(dirname(join(home, path)), { recursive: true });
  writeFileSync(join(home, path), typeof content === "string" ? content : JSON.stringify(content), { mode: 0o755 });
}

/** A CLI that logs its calls, runs `body`, and otherwise answers "notes". */
function fakeCli(path: string, body = ""): void {
  write(
    path,
    `#!${process.execPath}
    const fs = require("node:fs");
    const args = process.argv.slice(2);
    const after = (flag) => args[args.indexOf(flag) + 1];
    const end = (code, out, err = "") => { fs.writeSync(1, out); fs.writeSync(2, err); process.exit(code); };
    if (args[0] === "mcp") end(0, process.env.SERVERS ?? "[]");
    const input = fs.readFileSync(0, "utf8");
    const settings = args.includes("--settings") && JSON.parse(fs.readFileSync(after("--settings"), "utf8"));
    const call = { args, env: process.env, input, settings, folder: fs.readdirSync(".") };
    fs.appendFileSync(process.env.HOME + "/calls", JSON.stringify(call) + "\\n");
    ${body};
    end(0, "notes");`,
  );
}

function calls(): FakeCall[] {
  const log = readFileSync(join(home, "calls"), { encoding: "utf8", flag: "a+" });
  return log.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
}

function eventually<Value>(check: () => Value): Promise<Value> {
  return vi.waitFor(check, { timeout: 20_000 });
}

function recordedPids(): Promise<number[]> {
  return eventually(() => {
    const line = readFileSync(join(home, "pids"), "utf8");
    expect(line).toMatch(/\d\n$/);
    return line.trim().split(" ").map(Number);
  });
}

/** A zombie counts as ended, since a container's first process may never reap it. */
function isRunning(pid: number): boolean {
  return /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout);
}

async function expectNothingLeft(): Promise<void> {
  const pids = await recordedPids();
  await eventually(() => expect(pids.filter(isRunning)).toEqual([]));
  expect(readdirSync(join(home, "tmp"))).toEqual([]);
}

describe("a custom command", () => {
  it("gets the digest, the documented variables and the thread's folder, under bash", async () => {
    const variables = "$SYSTEM_PROMPT|$SESSION_ID|$TRANSCRIPT_PATH|$MAX_OUTPUT_TOKENS";
    const guards = "$COMPACT_PLUS_NESTED|$CLAUDE_CODE_DISABLE_ATTACHMENTS";
    expect(await run(`[[ $BASH ]] && echo "$(cat /dev/stdin)|${variables}|${guards}|$PWD"`)).toEqual({
      ok: true,
      reply: `the digest|the prompt|s1|/t.jsonl|4096|1|1|${home}\n`,
    });
  });

  it("runs in a private folder when the thread's is gone", async () => {
    const result = await run("ls -ld ..", { cwd: join(home, "gone") });
    expect(result).toEqual({ ok: true, reply: expect.stringMatching(/^drwx------/) });
  });

  it("may be a predecessor's pipeline", async () => {
    fakeCli("bin/codex", 'fs.writeFileSync(after("--output-last-message"), input)');
    const command = `t=$(mktemp); { echo "$SYSTEM_PROMPT"; cat; } | codex exec --output-last-message "$t" - >/dev/null && cat "$t"; rm "$t"`;
    expect(await run(command)).toEqual({ ok: true, reply: "the prompt\nthe digest" });
  });

  it("need not read its input", async () => {
    expect(await run("echo notes", { input: "x".repeat(3_000_000) })).toEqual({ ok: true, reply: "notes\n" });
  });

  it.each([
    ["no-such-program", expect.stringMatching(/^exit code 127: .*no-such-program: command not found$/)],
    ["echo 'Not logged in'; exit 1", "exit code 1: Not logged in"],
    ["echo 'Error: no route' > /dev/stderr; echo bye >&2; exit 3", "exit code 3: Error: no route"],
    ["echo", "empty reply"],
    ["kill -KILL 0", "ended by SIGKILL"],
    ["echo \0", expect.stringMatching(/^could not run: /)],
  ])("explains the failure of %j", async (command, reason) => {
    expect(await run(command)).toMatchObject({ ok: false, reason });
  });

  it("has its secrets redacted before its words are shortened", async () => {
    const result = await run(`echo "${"no ".repeat(47)}sk-ant-api03-${"Zq7x".repeat(20)}"; exit 1`);
    expect(result).toMatchObject({ reason: expect.stringMatching(/^exit code 1: no no/) });
    expect(JSON.stringify(result)).not.toContain("Zq7x");
  });
});

describe("supervision", () => {
  it("ends a hung backend and its children at the deadline", async () => {
    expect(await run(HANG, { timeoutSeconds: 2 })).toMatchObject({ ok: false, reason: "no reply within 2 s" });
    await expectNothingLeft();
  });

  it("waits for a slow backend, however far off the deadline is", async () => {
    expect(await run("sleep 0.3; echo late", { timeoutSeconds: 1e9 })).toEqual({ ok: true, reply: "late\n" });
  });

  it("takes the reply of a backend whose child still holds stdout, and ends the child", async () => {
    expect(await run('sleep 600 & echo $! > "$HOME/pids"; echo notes')).toEqual({ ok: true, reply: "notes\n" });
    await expectNothingLeft();
  });

  it.each(["yes", "yes >&2"])("ends the endless %j at the cap", async (command) => {
    expect(await run(`echo $$ > "$HOME/pids"; ${command}`)).toMatchObject({ reason: "more than 1 MB of output" });
    await expectNothingLeft();
  });

  it("accepts a reply of exactly the cap", async () => {
    const input = "é".repeat(MAX_REPLY_BYTES / 2);
    expect(await run("cat", { input })).toEqual({ ok: true, reply: input });
  });

  it("leaves nothing behind when the worker is killed", async () => {
    const worker = startWorker(HANG);
    expect((await recordedPids()).map(isRunning)).toEqual([true, true, true]);
    worker.kill("SIGKILL");
    await expectNothingLeft();
  });

  it.each([
    ["SIGKILL", "could not run: its supervisor ended early"],
    ["SIGTERM", "could not run: it was stopped"],
  ])("leaves nothing behind when the supervisor gets %s", async (signal, reason) => {
    // The pause lets the supervisor report the backend's id first.
    const worker = startWorker(`sleep 0.5; ${HANG}`);
    process.kill(Number((await recordedPids())[2]), signal);
    expect(await resultOf(worker)).toMatchObject({ ok: false, reason });
    await expectNothingLeft();
  });

  it("reports an unusable temporary folder", async () => {
    const result = await run("cat", {}, { TMPDIR: join(home, "gone") });
    expect(result).toMatchObject({ ok: false, reason: expect.stringMatching(/^could not run: ENOENT/) });
  });
});

describe("the claude backend", () => {
  it("runs in an empty folder with tools, hooks and MCP servers off", async () => {
    fakeCli("bin/claude");
    expect(await run("claude:us.sonnet-v1:0", {}, { CLAUDECODE: "1" })).toEqual({ ok: true, reply: "notes" });
    const [call] = calls();
    expect(call?.args.join("|")).toMatch(/^-p\|--tools\|\|--strict-mcp-config\|.*--safe-mode.*--model\|us.sonnet-v1:0/);
    expect(call?.env.CLAUDECODE).toBeUndefined();
    expect(call).toMatchObject({
      input: "the digest",
      folder: [],
      settings: { disableAllHooks: true },
      env: { COMPACT_PLUS_NESTED: "1", CLAUDE_CODE_DISABLE_ATTACHMENTS: "1", CLAUDE_CODE_MAX_OUTPUT_TOKENS: "4096" },
    });
  });

  it("is found off PATH only when the environment says where", async () => {
    fakeCli("app/claude");
    expect(await run("claude")).toMatchObject({ ok: false, reason: "claude is not installed" });
    expect(await run("claude", {}, { CLAUDE_CODE_EXECPATH: join(home, "app/claude") })).toMatchObject({ ok: true });
  });

  it.each([
    ["Not logged in · Please run /login", "not logged in", "CLAUDE_CODE_OAUTH_TOKEN"],
    ["API Error: Request rejected (429) · slow down", "rate limit reached", "Wait"],
    [
      "API Error: Claude's response exceeded the 4096 output token maximum.",
      "the reply outgrew its token cap",
      "Raise",
    ],
    ["There's an issue with the selected model (x).", "unknown model", "claude:haiku"],
  ])("explains %j, without a retry", async (output, reason, fix) => {
    fakeCli("bin/claude", `end(1, ${JSON.stringify(output)})`);
    expect(await run("claude")).toEqual({ ok: false, reason, fix: expect.stringContaining(fix) });
    expect(calls()).toHaveLength(1);
  });

  it("retries without an optional flag that the CLI rejects", async () => {
    fakeCli("bin/claude", `if (args.includes("--safe-mode")) end(1, "", "error: unknown option '--safe-mode'")`);
    expect(await run("claude")).toEqual({ ok: true, reply: "notes" });
    expect(calls()).toMatchObject([{}, { args: expect.arrayContaining(["--tools", "--effort", "--settings"]) }]);
  });

  it("gives up when the CLI rejects a flag that safety depends on", async () => {
    fakeCli("bin/claude", `end(1, "", "error: unknown option '--tools'\\n(Did you mean --effort?)")`);
    const reason = "claude rejects a flag that a safe call needs: error: unknown option '--tools'";
    expect(await run("claude")).toMatchObject({ ok: false, reason });
    expect(calls()).toHaveLength(1);
  });

  it.each([
    ["claude", "rejected", ""],
    ["claude", "approved", KEY],
    ['claude -p --system-prompt "$SYSTEM_PROMPT"', "rejected", undefined],
    ["claude -p --bare", "rejected", KEY],
  ])("gives %j, for a key that the user %s, the key %j", async (spec, answer, expected) => {
    fakeCli("bin/claude");
    write(".claude.json", { customApiKeyResponses: { rejected: [], [answer]: [KEY.slice(-20)] } });
    await run(spec, {}, { ANTHROPIC_API_KEY: KEY });
    expect(calls().map(({ env }) => env.ANTHROPIC_API_KEY)).toEqual([expected]);
  });

  it("overrides a declined key that the user's settings would bring back", async () => {
    fakeCli("bin/claude");
    write("config/.claude.json", { customApiKeyResponses: { rejected: [KEY.slice(-20)] } });
    write("config/settings.json", { env: { ANTHROPIC_API_KEY: KEY } });
    await run("claude", {}, { CLAUDE_CONFIG_DIR: join(home, "config") });
    expect(calls()).toMatchObject([{ settings: { env: { ANTHROPIC_API_KEY: "" } } }]);
  });

  it("keeps the host's endpoint over the one in the user's settings", async () => {
    fakeCli("bin/claude");
    write(".claude/settings.json", { env: { ANTHROPIC_BASE_URL: "http://user.invalid" } });
    await run("claude", {}, { CLAUDECODE: "1", ANTHROPIC_BASE_URL: "http://project.invalid" });
    expect(calls()).toMatchObject([{ settings: { env: { ANTHROPIC_BASE_URL: "http://project.invalid" } } }]);
  });

  it.each([
    ["the host ignored the user's endpoint", ".claude/settings.json", { CLAUDECODE: "1" }],
    ["run by hand in a project with its own endpoint", "project/.claude/settings.local.json", {}],
  ])("sends nothing when %s", async (_, path, env) => {
    fakeCli("bin/claude");
    write(path, { env: { CLAUDE_CODE_USE_BEDROCK: 1 } });
    const result = await run("claude", { cwd: join(home, "project") }, env);
    expect(result).toMatchObject({ ok: false, reason: expect.stringContaining("CLAUDE_CODE_USE_BEDROCK") });
    expect(calls()).toEqual([]);
  });
});

describe("the codex backend", () => {
  const thread = { host: "codex", model: "gpt-5.5", provider: "corp" } as const;

  it("keeps the thread's provider and model, and turns off each MCP server", async () => {
    fakeCli("bin/codex");
    const SERVERS = JSON.stringify([{ name: "docs" }, { name: "a.b" }]);
    expect(await run("codex", { thread }, { SERVERS })).toEqual({ ok: true, reply: "notes" });
    expect(calls()[0]?.args.join(" ")).toContain(
      '-c mcp_servers={"docs"={enabled=false},"a.b"={enabled=false}} -c model_provider="corp" --model gpt-5.5',
    );
  });

  it("takes no model from a thread of the other host", async () => {
    fakeCli("bin/codex");
    await run("codex", { thread: { host: "claude", model: "opus", provider: undefined } });
    expect(calls()).toMatchObject([{ args: expect.not.arrayContaining(["--model"]) }]);
  });

  it("is found through the links that the host puts on PATH", async () => {
    fakeCli("app/codex");
    mkdirSync(join(home, "codex-arg0x"));
    symlinkSync(join(home, "app/codex"), join(home, "codex-arg0x/apply_patch"));
    expect(await run("codex", { thread }, { PATH: join(home, "codex-arg0x") })).toEqual({ ok: true, reply: "notes" });
  });

  it("drops rejected flags one by one, and moves the system prompt to stdin if it must", async () => {
    fakeCli(
      "bin/codex",
      `if (args.includes("goals")) end(1, "", "Error: Unknown feature flag: goals");
       if (/model_instructions_file/.test(args)) end(1, "", "Error: unknown configuration field \`model_instructions_file\`")`,
    );
    expect(await run("codex", { thread })).toEqual({ ok: true, reply: "notes" });
    const last = { input: "the prompt\n\nthe digest", args: expect.arrayContaining(["hooks", "view_image"]) };
    expect(calls()).toMatchObject([{ input: "the digest" }, { input: "the digest" }, last]);
  });

  it("never runs with hooks on", async () => {
    fakeCli("bin/codex", 'end(1, "", "Error: Unknown feature flag: hooks")');
    expect(await run("codex", { thread })).toMatchObject({ reason: expect.stringContaining("a safe call needs") });
    expect(calls()).toHaveLength(1);
  });

  it("does not take an error in the echoed digest for its own", async () => {
    fakeCli("bin/codex", 'end(1, "", "user\\n" + input + "\\nERROR: exceeded retry limit, last status: 429\\n")');
    const input = "Error: Unknown feature flag: goals\nERROR: unexpected status 401 Unauthorized";
    expect(await run("codex", { thread, input })).toMatchObject({ reason: "rate limit reached" });
    expect(calls()).toHaveLength(1);
  });

  it("sends nothing when the MCP servers or the provider are not known", async () => {
    fakeCli("bin/codex");
    expect(await run("codex", { thread }, { SERVERS: "Name Command" })).toMatchObject({
      reason: "could not list the MCP servers to turn them off",
    });
    expect(await run("codex", { thread: { ...thread, provider: undefined } })).toMatchObject({
      reason: "the thread's provider is not known",
    });
    expect(calls()).toEqual([]);
  });

  it.each([
    ["corp", '[model_providers."corp"]\nbase_url = "x"', false],
    ["corp", '[model_providers]\ncorp = { base_url = "x" }', false],
    ["openai", 'openai_base_url = "x"', false],
    ["corp", '[model_providers.corp-eu]\nbase_url = "x"', true],
    ["corp", 'model_provider = "corp"\n# [model_providers.corp]', true],
  ])("for the provider %s and a profile with %j, sends the digest: %s", async (provider, profile, ok) => {
    fakeCli("bin/codex");
    write(".codex/work.config.toml", profile);
    expect(await run("codex", { thread: { ...thread, provider } })).toMatchObject({ ok });
    expect(calls()).toHaveLength(Number(ok));
  });

  it("sends nothing when the host's command line moved the provider", async () => {
    fakeCli("bin/codex");
    const host = spawn(process.execPath, [
      "-e",
      "process.stdin.resume()",
      "--",
      "-c",
      "model_providers.corp.base_url=x",
    ]);
    const result = await run("codex", { thread: { ...thread, pid: host.pid } });
    host.stdin.end();
    await once(host, "close");
    expect(result).toMatchObject({ reason: "Codex was started with provider settings that config.toml lacks" });
    expect(calls()).toEqual([]);
  });
});
