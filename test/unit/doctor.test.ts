import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openSandbox, scriptedBackend } from "../support/notes.mjs";
import { HOSTS } from "../support/sandbox.mjs";

/** The exit status, and a line for each finding. */
async function doctor(sandbox, args = [], env = {}) {
  const { status, stdout } = await sandbox.run(["doctor", "--json", ...args], { env });
  const findings = JSON.parse(stdout).groups.flatMap((group) => group.findings);
  expect(findings.filter(({ level, fix }) => level !== "ok" && !fix)).toEqual([]);
  return { status, report: findings.map(({ level, text }) => `${level}: ${text}`).join("\n") };
}

function write(sandbox, host, name, text) {
  mkdirSync(join(sandbox.root, `.${host}`), { recursive: true });
  writeFileSync(join(sandbox.root, `.${host}`, name), text);
}

describe.each(HOSTS)("on %s", (host) => {
  test("doctor reports what the hooks saw, what is saved and how the backend fared", async () => {
    const sandbox = openSandbox();
    const backend = scriptedBackend(sandbox);
    const session = sandbox.transcript(host).turn("Work.");
    expect((await doctor(sandbox)).report).toContain("Nothing is saved yet");
    await sandbox.compact(session, { env: { COMPACT_PLUS_NOTES_WAIT: "50" } });
    await sandbox.settled();
    expect(await doctor(sandbox)).toEqual({
      status: 0,
      report: expect.stringMatching(
        /on Node[\s\S]*holds 1 thread[\s\S]*NOTES_WAIT=50[\s\S]*wrote notes \(just now, [\d.]+ s, \d+ B[\s\S]*1 version of the notes and 1 backup/,
      ),
    });

    const broken = { COMPACT_PLUS_PRIMARY_BACKEND: "exit 7", COMPACT_PLUS_DIGEST_KB: "big" };
    await sandbox.compact(session.turn("More."), { env: broken });
    await sandbox.settled();
    const { status, report } = await doctor(sandbox, [session.id]);
    expect(status).toBe(1);
    expect(report).toMatch(/^problem: COMPACT_PLUS_DIGEST_KB has a bad value/m);
    expect(report).toMatch(/^problem: The backend exit 7 failed.*exit code 7/m);
    expect(report).toMatch(/failures in the last 7 days[\s\S]*last compaction brought no notes/);
    expect((await doctor(sandbox, [], { COMPACT_PLUS_DIGEST_KB: "8" })).report).not.toContain("problem: COMPACT");

    const env = { ...broken, COMPACT_PLUS_DIGEST_KB: "", COMPACT_PLUS_FALLBACK_BACKEND: backend.command };
    await sandbox.compact(session, { env });
    await sandbox.settled();
    expect(await doctor(sandbox)).toEqual({ status: 0, report: expect.stringMatching(/^note: The backend exit 7/m) });
  });
});

test("a store that cannot be made is a problem", async () => {
  const sandbox = openSandbox();
  writeFileSync(join(sandbox.root, "file"), "");
  expect(await doctor(sandbox, [], { COMPACT_PLUS_HOME: join(sandbox.root, "file/store") })).toEqual({
    status: 1,
    report: expect.stringContaining("file is not a folder"),
  });
});

test("a config.toml that does not parse is a problem", async () => {
  const sandbox = openSandbox();
  write(sandbox, "codex", "config.toml", '[plugins."compact-plus@compact-plus"');
  expect(await doctor(sandbox)).toEqual({ status: 1, report: expect.stringContaining("configuration cannot be read") });
});

test("--backend makes one call, with none of the conversation", async () => {
  const sandbox = openSandbox();
  const backend = scriptedBackend(sandbox);
  sandbox.transcript("claude").turn("Private work.");
  await doctor(sandbox);
  expect(backend.inputs()).toEqual([]);
  expect(await doctor(sandbox, ["--backend"])).toEqual({ status: 0, report: expect.stringContaining("wrote notes") });
  expect(backend.inputs()).toEqual([expect.not.stringContaining("Private")]);
  backend.reply("Hello.");
  expect(await doctor(sandbox, ["--backend"])).toEqual({ status: 1, report: expect.stringContaining("10 headings") });
});

test("--backend keeps one host's variables from the other's backend", async () => {
  const sandbox = openSandbox();
  delete sandbox.env.COMPACT_PLUS_PRIMARY_BACKEND;
  const env = { KEY: "first", COMPACT_PLUS_PRIMARY_BACKEND: 'echo "claude has <$KEY>"; false' };
  write(sandbox, "claude", "settings.json", JSON.stringify({ env }));
  write(sandbox, "codex", ".env", `COMPACT_PLUS_PRIMARY_BACKEND='echo "codex has <$KEY>"; false'\n`);
  expect((await doctor(sandbox, ["--backend"])).report).toMatch(/claude has <first>[\s\S]*codex has <>/);
});
