// Faults that people reported against the hosts and similar plugins: delivery, isolation and failures.
import { spawnSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { fakeProgram, openSandbox, scriptedBackend } from "../support/notes.mjs";
import { HOSTS, PLUGIN } from "../support/sandbox.mjs";
import { ClaudeTranscript } from "../support/transcripts.mjs";

const RULE = "Never touch the billing module.";

describe.each(HOSTS)("on %s", (host) => {
  function begin() {
    const sandbox = openSandbox();
    return { sandbox, session: sandbox.transcript(host).turn(RULE) };
  }

  test("SessionStart(compact) with no PreCompact before it gives a full briefing", async () => {
    const { sandbox, session } = begin();
    for (const file of ["/first.ts", "/second.ts"]) {
      const boundary = () => session.boundary();
      session.edit(file);
      if (host === "codex") boundary();
      const { record, state } = await sandbox.start(
        session,
        "compact",
        host === "claude" ? { beforeRecording: boundary } : {},
      );
      expect(record).toContain(RULE);
      expect(state).toContain(file);
      expect(state.match(/^## /gm)).toHaveLength(10);
    }
  });

  test("a subagent that compacts gets its own state, and its parent is left alone", async () => {
    const { sandbox, session } = begin();
    await sandbox.compact(session);
    await sandbox.settled();
    const parentState = () => readFileSync(join(sandbox.folder(session), "state.md"), "utf8");
    const before = parentState();

    const path = join(session.path.replace(/\.jsonl$/, ""), "subagents/agent-a1.jsonl");
    const child =
      host === "claude"
        ? new ClaudeTranscript(path, "a1", session.cwd)
        : sandbox.transcript(host, { meta: { source: { subagent: { thread_spawn: { depth: 1 } } } } });
    if (host === "claude") child.chain({ type: "user", isSidechain: true, message: { content: "List the callers." } });
    else child.user("List the callers.");
    child.edit("/callers.md");
    const payload = {
      session_id: session.id,
      agent_id: child.id,
      ...(host === "claude" && { transcript_path: session.path }),
    };
    let text: string;
    if (host === "claude") ({ text } = await sandbox.compact(child, { payload }));
    else {
      await sandbox.hook("precompact", child, payload);
      await sandbox.hook("postcompact", child.boundary(), payload);
      text = (await sandbox.hook("posttooluse", child, payload)).context;
    }
    await sandbox.settled();

    expect(text).toMatch(/from the parent agent.*\n.*List the callers\./);
    expect(text).toContain("/callers.md");
    expect(text).not.toContain(RULE);
    expect(parentState()).toBe(before);
    expect((await sandbox.hook("userpromptsubmit", session, { prompt: "Go on." })).context).toBe("");
  });

  test.each(["😀👩‍👩‍👧", "本番の設定は絶対に変更しないでください。", "Never do that. "])(
    "each part fits and is well-formed when the session overflows with %j",
    async (filler) => {
      const { sandbox, session } = begin();
      for (let turn = 0; turn < 60; turn++) {
        const text = `${"x".repeat(turn % 3)}${turn}${filler.repeat(40)}`;
        session.turn(`pin: ${text}`, `It failed because ${text}`).edit(`/${text}`).shell(`./run ${text}`, text, 1);
      }
      const { record, state } = await sandbox.compact(session.user(filler.repeat(3000)));
      for (const part of [record, state]) {
        expect(part.length).toBeGreaterThan(5000);
        expect(part.length).toBeLessThanOrEqual(10_000);
        expect(part.isWellFormed() && !part.includes("\ufffd")).toBe(true);
        expect(part).toMatch(/<\/compact-plus>$/);
      }
    },
  );

  test("no failure inside PreCompact gets in the compaction's way", async () => {
    const { sandbox, session } = begin();
    const quiet = { status: 0, stdout: "" };
    for (const input of ["", "{broken", "[]", '{"session_id":"../x"}'])
      expect(await sandbox.run(["precompact"], { input, env: sandbox.hookEnv(host) })).toMatchObject(quiet);
    for (const path of [null, "/no/such.jsonl", sandbox.root])
      expect(await sandbox.hook("precompact", session, { transcript_path: path })).toMatchObject(quiet);
    await sandbox.settled();
    rmSync(sandbox.store(host), { recursive: true, force: true });
    writeFileSync(sandbox.store(host), "not a folder");
    expect(await sandbox.hook("precompact", session)).toMatchObject(quiet);
    expect((await sandbox.compact(session)).record).toContain(RULE);
  });

  test("a backend that is not logged in is reported each time, and doctor names the cause", async () => {
    const { sandbox, session } = begin();
    const complaint = host === "claude" ? "echo 'Not logged in'" : "echo 'unexpected status 401' >&2";
    fakeProgram(sandbox, host, `[ "$1" = mcp ] && echo [] && exit; ${complaint}; exit 1`);
    sandbox.env.COMPACT_PLUS_PRIMARY_BACKEND = host;
    for (const prompt of ["Go on.", "And on."])
      expect((await sandbox.compact(session.turn(prompt))).notice).toContain("not logged in");
    await sandbox.settled();
    expect((await sandbox.run(["doctor", session.path])).stdout).toContain("not logged in");
  });

  test("notes from an earlier compaction are labelled as older when the backend fails", async () => {
    const { sandbox, session } = begin();
    const backend = scriptedBackend(sandbox, { decisions: "Chose Redis for its expiry." });
    expect((await sandbox.compact(session)).state).not.toContain("OLDER");
    backend.reply("I cannot help with that.");
    for (const env of [{}, { COMPACT_PLUS_PRIMARY_BACKEND: "exit 1" }]) {
      const { state, notice } = await sandbox.compact(session.turn("Go on."), { env });
      expect(state).toMatch(/OLDER[\s\S]*Chose Redis/);
      expect(notice).toContain("older notes");
    }
  });

  test("two sessions in one folder see nothing of each other", async () => {
    const { sandbox, session } = begin();
    const other = sandbox.transcript(host).turn("Always use tabs.").edit("/other.ts");
    const [one, two] = await Promise.all([sandbox.compact(session.edit("/one.ts")), sandbox.compact(other)]);
    const found = ({ text }) => new Set(text.match(/billing|one\.ts|tabs|other\.ts/g));
    expect([found(one), found(two)]).toEqual([new Set(["billing", "one.ts"]), new Set(["tabs", "other.ts"])]);
    const third = sandbox.transcript(host).turn("Hello.");
    for (const source of ["startup", "resume"]) expect((await sandbox.start(third, source)).text.trim()).toBe("");
  });

  test("a key in a prompt, a command or an output reaches neither the store, the backend nor the model", async () => {
    const { sandbox, session } = begin();
    const backend = scriptedBackend(sandbox);
    const secret = "Zq8Lm2Xv7Rt4Wn9Kb3Hc6Jd1Fg5Ps0Ya2Ue7";
    const [inPrompt, inCommand, inOutput] = ["sk-ant-api03-", "ghp_", "sk-proj-"].map((prefix) => prefix + secret);
    session.user(`Always deploy with the key ${inPrompt}`).shell(`GH_TOKEN=${inCommand} make test`);
    session.shell("./deploy.sh", `Error: bad key ${inOutput}`, 1).agent(`It failed because ${inOutput} expired.`);
    session.shell(`echo ${inCommand} > .env`);
    const { text } = await sandbox.compact(session);
    await sandbox.settled();
    const stored = readdirSync(sandbox.store(host), { recursive: true })
      .map((name) => join(sandbox.store(host), name))
      .filter((path) => statSync(path).isFile() && !path.endsWith(".gz"))
      .map((path) => readFileSync(path, "utf8"));
    for (const copy of [text, backend.inputs().join(), stored.join()]) {
      expect(copy).toContain("Always deploy with the key");
      expect(copy).not.toContain(secret.slice(0, 12));
    }
  });

  test("the manifest's own commands work from a plugin folder and a home with spaces and other letters", async () => {
    const { sandbox, session } = begin();
    const root = join(sandbox.root, "プラグイン folder (ü)");
    cpSync(PLUGIN, root, { recursive: true });
    const { hooks } = JSON.parse(readFileSync(join(root, "hooks/hooks.json"), "utf8"));
    const env = { ...sandbox.env, CLAUDE_PLUGIN_ROOT: root, ...(host === "codex" && { PLUGIN_ROOT: root }) };
    const input = JSON.stringify({ session_id: session.id, transcript_path: session.path, source: "compact" });
    const fire = (event) =>
      hooks[event]
        .flatMap((group) => group.hooks)
        .map(({ command }) => spawnSync(command, { shell: true, env, input, encoding: "utf8" }).stdout)
        .join("");
    expect(fire("PreCompact")).toBe("");
    if (host === "codex") session.boundary();
    expect(fire("SessionStart")).toContain(RULE);
    await sandbox.settled();
    expect(readFileSync(join(sandbox.folder(session), "history.md"), "utf8")).toContain(RULE);
  });
});
