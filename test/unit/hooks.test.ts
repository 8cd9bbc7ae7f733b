import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { notesReply } from "../e2e/lab/mock.mjs";
import { HOSTS, PLUGIN, Sandbox } from "../support/sandbox.mjs";

const REPOSITORY = dirname(PLUGIN);
const DEMO = join(REPOSITORY, "test/fixtures/demo");
const RULE = "Never touch the billing module.";
const HOOKS = ["precompact", "sessionstart record", "postcompact", "userpromptsubmit", "posttooluse", "stop"];

let sandbox: Sandbox;
beforeEach(() => {
  sandbox = new Sandbox();
  return () => sandbox.close();
});

const payloadOf = ({ id, path }, more = {}) =>
  JSON.stringify({ session_id: id, transcript_path: path, source: "compact", ...more });
const runAs = (host, hook, input) => sandbox.run(hook.split(" "), { input, env: sandbox.hookEnv(host) });

describe("by hand", () => {
  const input = readFileSync(join(DEMO, "input.json"), "utf8");

  test("precompact on the sample says what it did and where the state is, and writes nothing beside it", async () => {
    const before = readdirSync(DEMO, { recursive: true });
    const { status, stdout, stderr } = await sandbox.run(["precompact"], { input, cwd: REPOSITORY });

    expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
    expect(stderr).toMatch(/^Read: .*session\.jsonl \(Claude Code\): \d+ records, 0 skipped$/m);
    expect(stderr).toMatch(/^Notes: +no backend is set, so no model was called$/m);
    const [, state] = /^State: +(.*)$/m.exec(stderr);
    expect(state).toBe(join(sandbox.store("claude"), "demo-session", "state.md"));
    expect(readFileSync(state, "utf8").match(/^## /gm)).toHaveLength(10);
    expect(readdirSync(DEMO, { recursive: true })).toEqual(before);
    expect(sandbox.log("claude")).toBe("");
  });

  test.each(HOSTS)("a %s transcript tells its host and its id", async (host) => {
    const transcript = sandbox.transcript(host).turn(RULE);
    const { stderr } = await sandbox.run(["precompact"], {
      input: JSON.stringify({ transcript_path: transcript.path }),
    });
    expect(stderr).toContain(join(sandbox.folder(transcript), "state.md"));
    expect(readFileSync(join(sandbox.folder(transcript), "state.md"), "utf8")).toContain(RULE);
  });

  test("the backend comes from the host's own settings, and is called again only with --force", async () => {
    const reply = join(sandbox.root, "reply.md");
    writeFileSync(reply, notesReply({ "Session Decisions": "- Redis was ruled out for its cost." }));
    mkdirSync(join(sandbox.root, ".claude"));
    const settings = { env: { COMPACT_PLUS_PRIMARY_BACKEND: `cat "${reply}"` } };
    writeFileSync(join(sandbox.root, ".claude/settings.json"), JSON.stringify(settings));
    const env = { COMPACT_PLUS_PRIMARY_BACKEND: undefined };
    const run = async (...args) => (await sandbox.run(["precompact", ...args], { input, env, cwd: REPOSITORY })).stderr;

    expect(await run()).toMatch(/^Notes: .* was sent \d+ bytes .* wrote them$/m);
    expect(await run()).toMatch(/^Notes: +nothing is new/m);
    expect(await run("--force")).toMatch(/wrote them$/m);
  });

  test("no hook uses up what a live session is owed", async () => {
    const transcript = sandbox.transcript("codex").turn(RULE);
    await sandbox.hook("precompact", transcript);
    await sandbox.hook("postcompact", transcript.boundary());
    for (const hook of [...HOOKS, "sessionstart state"]) {
      const { status, stderr } = await sandbox.run(hook.split(" "), { input: payloadOf(transcript) });
      expect({ hook, status, stderr }).toEqual({ hook, status: 0, stderr: expect.stringContaining(transcript.id) });
    }
    expect((await sandbox.hook("userpromptsubmit", transcript)).context).toMatch(/part="record"[\s\S]*part="state"/);
  });

  test("a failure is explained on stderr", async () => {
    const result = await sandbox.run(["precompact"], { input, cwd: sandbox.project });
    expect(result).toEqual({
      status: 0,
      stdout: "",
      stderr: expect.stringMatching(/a file is missing.*session\.jsonl/),
    });
  });
});

describe("every hook exits 0, prints nothing and logs why, given", () => {
  const nested = `${"[".repeat(2_000_000)}${"]".repeat(2_000_000)}`;
  const withFields = (more) => (transcript) => payloadOf(transcript, more);

  test.each([
    ["empty stdin", () => "", "stdin is empty"],
    ["cut-off JSON", (transcript) => payloadOf(transcript).slice(0, -5), "not JSON"],
    ["binary data", () => Buffer.from([0xff, 0xfe, 0, 1, 0x80]), "not JSON"],
    ["JSON that is no object", () => "null", "not a hook payload"],
    ["JSON nested two million deep", () => nested, "too deeply nested"],
    ["an id that is no text", withFields({ session_id: { a: 1 } }), "session_id has the wrong type"],
    ["no id", withFields({ session_id: undefined }), "no session_id"],
    ["an id that leaves the store", withFields({ session_id: "../../escaped" }), "characters that no id has"],
    ["a subagent's id with shell syntax", withFields({ agent_id: "$(touch escaped)" }), "characters that no id has"],
    ["a null transcript", withFields({ transcript_path: null }), "names no transcript"],
    ["a missing transcript", withFields({ transcript_path: "gone.jsonl" }), "gone.jsonl"],
    ["a folder for a transcript", withFields({ transcript_path: "." }), "not a regular file"],
  ])("%s", async (_, inputFor, reason) => {
    const input = inputFor(sandbox.transcript("codex").turn(RULE));
    const results = await Promise.all(HOOKS.map((hook) => runAs("codex", hook, input)));
    expect(results).toEqual(HOOKS.map(() => ({ status: 0, stdout: "", stderr: "" })));
    expect(sandbox.log("codex").trimEnd().split("\n")).toEqual(HOOKS.map(() => expect.stringContaining(reason)));
    expect(readdirSync(sandbox.root, { recursive: true }).filter((name) => name.includes("escaped"))).toEqual([]);
  });

  test("stdin over the limit", async () => {
    const input = Buffer.alloc(129 * 1024 * 1024, "x");
    for (const hook of HOOKS) expect(await runAs("claude", hook, input)).toEqual({ status: 0, stdout: "", stderr: "" });
    expect(sandbox.log("claude").match(/over the limit/g)).toHaveLength(HOOKS.length);
  });

  test("a Claude Code transcript that went away", async () => {
    const transcript = sandbox.transcript("claude").turn(RULE);
    await sandbox.hook("stop", transcript, { context_window: { context_window_size: 200_000 } });
    rmSync(transcript.path);
    const results = await Promise.all(HOOKS.map((hook) => runAs("claude", hook, payloadOf(transcript))));
    expect(results).toEqual(HOOKS.map(() => ({ status: 0, stdout: "", stderr: "" })));
    expect(sandbox.log("claude").trimEnd().split("\n")).toEqual(HOOKS.map(() => expect.stringContaining(".jsonl")));
  });

  test("a pipe for a transcript, which nobody writes to", async () => {
    const path = join(sandbox.project, "pipe.jsonl");
    spawnSync("mkfifo", [path]);
    const results = await Promise.all(HOOKS.map((hook) => runAs("codex", hook, payloadOf({ id: "a", path }))));
    expect(results).toEqual(HOOKS.map(() => ({ status: 0, stdout: "", stderr: "" })));
    expect(sandbox.log("codex").match(/not a regular file/g)).toHaveLength(HOOKS.length);
  });
});

describe.each(HOSTS)("on %s", (host) => {
  test.each([
    ["a BOM and CRLF", (json) => `\uFEFF${JSON.stringify(JSON.parse(json), null, 2).replaceAll("\n", "\r\n")}\r\n`],
    ["side fields of the wrong type", (json) => json.replace("{", '{"cwd":7,"prompt":[],"context_window":"x",')],
    ["a 5 MB prompt", (json) => json.replace("{", `{"prompt":"${"語 ".repeat(1_250_000)}",`)],
  ])("a payload with %s is understood by every hook", async (_, spoil) => {
    const transcript = sandbox.transcript(host).turn(RULE).boundary();
    for (const hook of HOOKS) {
      const { status, stdout, stderr } = await runAs(host, hook, spoil(payloadOf(transcript)));
      expect({ hook, status, stderr }).toEqual({ hook, status: 0, stderr: "" });
      if (hook.startsWith("sessionstart"))
        expect(JSON.parse(stdout).hookSpecificOutput.additionalContext).toContain(RULE);
    }
    expect(sandbox.log(host)).toBe("");
  });

  test("with an unusable store the hooks say why on stderr, and the briefing arrives once", async () => {
    const transcript = sandbox.transcript(host).turn(RULE);
    writeFileSync(sandbox.store(host), "a file");
    for (const hook of ["precompact", "postcompact"]) {
      const result = await sandbox.hook(hook, transcript);
      expect(result).toMatchObject({ status: 0, stdout: "", stderr: expect.stringMatching(/gave up: .*compact-plus/) });
    }
    const { record, state } = await sandbox.compact(transcript);
    expect(record).toContain(RULE);
    expect(state).toContain("# Compact Prep State");
    expect(state).not.toContain("state.md");
    for (const hook of ["userpromptsubmit", "posttooluse", "stop"])
      expect(await sandbox.hook(hook, transcript)).toMatchObject({ status: 0, stdout: "" });
    expect((await sandbox.start(transcript, "resume")).text.trim()).toBe("");
  });

  test("inside a backend's process tree no hook does anything", async () => {
    const transcript = sandbox.transcript(host).turn(RULE).boundary();
    const run = (hook) => sandbox.hook(hook, transcript, { source: "compact" }, { COMPACT_PLUS_NESTED: "1" });
    expect(await Promise.all(HOOKS.map(run))).toMatchObject(HOOKS.map(() => ({ status: 0, stdout: "", stderr: "" })));
    expect(existsSync(sandbox.store(host))).toBe(false);
  });
});

describe("the receipt for a manual save", () => {
  const DECISION = "Redis was ruled out for its cost.";
  const block = (sections = {}) =>
    `<compact-plus-save>\n${notesReply({ "Session Decisions": `- ${DECISION}`, ...sections })}\n</compact-plus-save>`;

  async function save(reply, host = "claude", payload = {}) {
    const transcript = sandbox.transcript(host).turn(RULE).turn("Save the state.", reply);
    const { notice, context } = await sandbox.hook("stop", transcript, { last_assistant_message: reply, ...payload });
    expect(context).toBe("");
    return { notice, transcript, path: join(sandbox.folder(transcript), "state.md") };
  }

  test.each(HOSTS)("on %s it names the state file, which then holds the notes, and suggests /compact", async (host) => {
    const { notice, transcript, path } = await save(`Here it is.\r\n${block().replaceAll("\n", "\r\n")}`, host);
    expect(notice).toBe(
      `compact-plus: saved 1 note to ${path}. Nothing is marked unverified. You can run /compact now`,
    );
    await sandbox.settled();
    expect(readFileSync(path, "utf8")).toContain(DECISION);
    expect((await sandbox.compact(transcript)).state).toContain(DECISION);
  });

  test("it lists what is unverified, and counts the rest", async () => {
    const reply = block({
      "TaskList Summary": "- 未確認",
      "Worker Topology": "- Not verified",
      "Constraints and Blockers": "- The staging deploy is unverified.\n- Not verified: the migration order.",
    });
    expect((await save(reply.replaceAll("\n", "\r\n"))).notice).toContain(
      "Unverified: TaskList Summary; Worker Topology; The staging deploy is unverified; 1 more.",
    );
  });

  test("it shows no secret", async () => {
    const token = `ghp_${"a1B2".repeat(9)}`;
    const { notice } = await save(block({ "Recovery Notes": `- Unverified: ${token}\n### ${token}\n- Not verified` }));
    expect(notice).toContain("Unverified");
    expect(notice).not.toContain("a1B2");
  });

  test("it names missing headings, and that block is not restored", async () => {
    const { notice, transcript } = await save(block().replace("## Editing Files", "").replace("## Active Plan", ""));
    expect(notice).toContain('not saved: the block lacks "## Active Plan", "## Editing Files"');
    expect((await sandbox.compact(transcript)).state).not.toMatch(
      new RegExp(`## Session Decisions\\n[^#]*${DECISION}`),
    );
  });

  test("it says so when the block was cut off", async () => {
    expect((await save(block().slice(0, -30))).notice).toContain("not saved: the block does not end with");
  });

  test.each([
    "The skill writes a `<compact-plus-save>` block.\n## Why\nIt needs no tool.",
    "It stands between `<compact-plus-save>` and `</compact-plus-save>`.",
  ])("there is none for a reply that only mentions the tag: %j", async (reply) => {
    expect((await save(reply)).notice).toBe("");
  });

  test("it owns up to a note that was dropped for crediting the user falsely", async () => {
    const { notice, transcript } = await save(block({ "Active Plan": '- The user approved it: "drop the table".' }));
    expect(notice).toMatch(/saved 1 note .* Dropped 1 note that credited you with words that you did not type/);
    expect((await sandbox.compact(transcript)).state).not.toContain("drop the table");
  });

  test("with an unusable store it says that the save is in the transcript, and it is restored", async () => {
    mkdirSync(dirname(sandbox.store("claude")));
    writeFileSync(sandbox.store("claude"), "a file");
    const { notice, transcript } = await save(block());
    expect(notice).toContain("saved 1 note in the transcript");
    expect((await sandbox.compact(transcript)).state).toContain(DECISION);
  });
});
