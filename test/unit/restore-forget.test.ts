import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { openSandbox } from "../support/notes.mjs";
import { BUNDLE, HOSTS } from "../support/sandbox.mjs";
import { ClaudeTranscript } from "../support/transcripts.mjs";

/** Backs the transcript up, and gives its bytes. */
async function backUp(sandbox, transcript, payload) {
  await sandbox.hook("precompact", transcript, payload);
  await sandbox.settled();
  return readFileSync(transcript.path);
}

describe.each(HOSTS)("on %s", (host) => {
  test("restore lists the versions and writes any of them byte for byte, never over a file unasked", async () => {
    const sandbox = openSandbox();
    const session = sandbox.transcript(host).turn(`日本語 and ghp_${"a1B2".repeat(9)}`);
    const versions = [await backUp(sandbox, session), await backUp(sandbox, session.turn("More."))];
    rmSync(session.path);
    const restore = (...args) => sandbox.run(["restore", session.id, ...args]);
    expect(JSON.parse((await restore("--json")).stdout)).toMatchObject(
      versions.map(({ length }, index) => ({ backup: index + 1, bytes: length })),
    );
    expect(readdirSync(sandbox.project)).toEqual([]);

    const out = join(sandbox.project, "007");
    await restore("--backup", "1", "--out", "007");
    expect(await restore("--out", "007")).toMatchObject({ status: 1, stderr: expect.stringContaining("--force") });
    expect(readFileSync(out)).toEqual(versions[0]);
    await restore("--out", "007", "--force");
    expect([readFileSync(out), statSync(out).mode & 0o777]).toEqual([versions[1], 0o600]);
    expect((await restore("--backup", "3")).stderr).toContain("there is no backup 3");
    symlinkSync("nowhere", join(sandbox.project, "link"));
    expect((await restore("--out", "link", "--force")).stderr).toContain("not a plain file");
  });

  test("forget removes a session with its subagents, copies and log lines, and nothing else", async () => {
    const sandbox = openSandbox({ COMPACT_PLUS_DEBUG: "1" });
    const [session, other] = [sandbox.transcript(host).turn("Private work."), sandbox.transcript(host).turn("Other.")];
    const beside = session.path.replace(".jsonl", "");
    const child =
      host === "codex"
        ? sandbox.transcript(host, { meta: { source: { subagent: { thread_spawn: { depth: 1 } } } } })
        : new ClaudeTranscript(join(beside, "subagents/agent-a1b2c3.jsonl"), "a1b2c3", sandbox.project);
    await backUp(sandbox, child.turn("Private task."), { session_id: session.id, agent_id: child.id });
    for (const transcript of [session, other]) await backUp(sandbox, transcript);
    const holding = () =>
      readdirSync(sandbox.root, { recursive: true })
        .map((name) => join(sandbox.root, name))
        .filter((path) => statSync(path).isFile() && readFileSync(path).includes("Private"));
    expect(holding()).toContain(join(sandbox.folder(child), "history.md"));

    expect((await sandbox.run(["forget", session.id])).stdout).toContain(`Removed ${sandbox.folder(session)}`);
    expect(holding().sort()).toEqual([session.path, child.path].sort());
    expect([session, child, other].map((each) => existsSync(sandbox.folder(each)))).toEqual([false, false, true]);
    expect([session, other].map(({ id }) => sandbox.log(host).includes(id))).toEqual([false, true]);
    expect((await sandbox.run(["forget", session.id])).stdout).toContain("Nothing was held");
  });
});

test("a Codex fork is restored with its ancestor, but one that is still in place is not cut back", async () => {
  const sandbox = openSandbox();
  const parent = sandbox.transcript("codex").turn("Never push to main.");
  const original = readFileSync(parent.path);
  const history_base = { thread_id: parent.id, end_byte_offset: original.length };
  const fork = sandbox.transcript("codex", { meta: { history_base } }).turn("Write the docs.");
  const saved = await backUp(sandbox, fork);
  const grown = readFileSync(parent.turn("Later work.").path);

  rmSync(fork.path);
  for (const more of [[], ["--force"]])
    expect((await sandbox.run(["restore", fork.id, "--out", dirname(fork.path), ...more])).status).toBe(0);
  expect([readFileSync(fork.path), readFileSync(parent.path)]).toEqual([saved, grown]);

  rmSync(parent.path);
  await sandbox.run(["restore", fork.id, "--out", "copy/fork.jsonl"]);
  expect(readFileSync(join(sandbox.project, "copy", basename(parent.path)))).toEqual(original);
  expect((await sandbox.run(["recall", "push", "--session", "copy/fork.jsonl"])).stdout).toContain("Never push");
});

test("a damaged backup does not replace a good file", async () => {
  const sandbox = openSandbox();
  const session = sandbox.transcript("claude").turn("Work.");
  const bytes = await backUp(sandbox, session);
  const folder = join(sandbox.folder(session), "backups");
  const archive = join(
    folder,
    readdirSync(folder).find((name) => name.endsWith(".gz")),
  );
  writeFileSync(archive, readFileSync(archive).subarray(0, 60));
  const { status, stderr } = await sandbox.run(["restore", session.id, "--out", session.path, "--force"]);
  expect([status, stderr, readFileSync(session.path)]).toEqual([1, expect.stringContaining("damaged"), bytes]);
});

test.runIf(process.platform === "linux")(
  "at a terminal, forget asks before it removes a session that was not named",
  async () => {
    const sandbox = openSandbox({ BUNDLE });
    const session = sandbox.transcript("claude").turn("Work.");
    await backUp(sandbox, session);
    const survives = (input) => {
      spawnSync("script", ["-qc", 'node "$BUNDLE" forget', "/dev/null"], {
        cwd: sandbox.project,
        env: sandbox.env,
        input,
      });
      return existsSync(sandbox.folder(session));
    };
    expect(["\n", "y\n"].map(survives)).toEqual([true, false]);
  },
);

test("forget does not claim that nothing is held when it cannot tell whose the folder is", async () => {
  const sandbox = openSandbox();
  const session = sandbox.transcript("claude").turn("Add a limiter.");
  await backUp(sandbox, session);
  writeFileSync(join(sandbox.folder(session), "thread.json"), "");
  const { status, stderr } = await sandbox.run(["forget", session.id]);
  expect(status).toBe(1);
  expect(stderr).toContain(sandbox.folder(session));
});
