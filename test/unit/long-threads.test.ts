import { closeSync, existsSync, openSync, readFileSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openSandbox, scriptedBackend } from "../support/notes.mjs";
import { HOSTS } from "../support/sandbox.mjs";

const EARLY = "The archive bucket is read by the auditors";
const HIGH_USAGE = { claude: 320_000, codex: 82_400 };

function grow(session, from, to) {
  for (let turn = from; turn <= to; turn++) {
    session.user(turn === 3 ? EARLY : `Prompt ${turn}`).shell(`cat part-${turn}`, "output ".repeat(15_000));
    session.agent(`Answer ${turn} ${"and so on ".repeat(15)}`).endTurn();
  }
}

/** A thread of over 8 MB that we have never read. */
function longThread(host, env = {}) {
  const sandbox = openSandbox();
  Object.assign(sandbox.env, { COMPACT_PLUS_DIGEST_KB: "6", ...env });
  const backend = scriptedBackend(sandbox, { decisions: "Postgres holds the sessions" });
  const session = sandbox.transcript(host);
  grow(session, 1, 90);
  const stored = (name) => join(sandbox.folder(session), name);
  const resume = async () => {
    const briefing = await sandbox.start(session, "resume");
    await sandbox.settled();
    return briefing;
  };
  return { sandbox, session, backend, stored, resume };
}

/** Changes the early prompt in place, so that only a second read of those lines could show the change. */
function tamper({ path }) {
  const [bytes, file] = [readFileSync(path), openSync(path, "r+")];
  for (let at = bytes.indexOf(EARLY); at >= 0; at = bytes.indexOf(EARLY, at + 1)) writeSync(file, "REREAD!", at);
  closeSync(file);
}

describe.each(HOSTS)("on %s", (host) => {
  test("after a resume, the first compaction reads only the new lines and its digest has the start", async () => {
    const { sandbox, session, backend, resume } = longThread(host);
    expect((await resume()).text.trim()).toBe("");
    expect(backend.inputs()).toEqual([]);
    tamper(session);
    grow(session, 91, 92);
    const { record } = await sandbox.compact(session);
    expect([record, ...backend.inputs()].map((text) => text.includes(EARLY))).toEqual([true, true]);
    expect(backend.inputs()[0]).toContain("Answer 92");
  });

  test("reading ahead leaves the backlog where the notes end, so it still serves", async () => {
    const { sandbox, session, backend, resume } = longThread(host, { COMPACT_PLUS_INCREMENTAL_REFRESH: "2" });
    await sandbox.compact(session);
    await sandbox.settled();
    grow(session, 91, 180);
    await resume();
    tamper(session);
    grow(session, 181, 181);
    await sandbox.compact(session);
    expect(backend.inputs()[1]).toContain("Answer 181");
    expect(backend.inputs()[1]).not.toContain("REREAD!");
  });

  test("a yes in the backlog still bears out a note on what it answered", async () => {
    const sandbox = openSandbox();
    const note = 'The user approved dropping the legacy_orders table: "yes"';
    scriptedBackend(sandbox, { decisions: note });
    const session = sandbox.transcript(host);
    session.turn("Look.", `I would drop the legacy_orders table. ${"Nothing reads it. ".repeat(30)}Shall I proceed?`);
    session.turn("yes");
    for (let turn = 0; turn < 40; turn++) session.turn(`Report ${turn}`, "It failed because of this. ".repeat(400));
    grow(session, 1, 90);
    await sandbox.start(session, "resume");
    await sandbox.settled();
    expect((await sandbox.compact(session)).state).toContain(note);
  });

  test("words that are taken out of the transcript leave the backlog too", async () => {
    const { sandbox, session, stored, resume } = longThread(host);
    await resume();
    writeFileSync(session.path, readFileSync(session.path, "utf8").replaceAll(EARLY, "gone"));
    await sandbox.compact(session);
    await sandbox.settled();
    expect(readFileSync(stored("backlog.json"), "utf8")).not.toContain(EARLY);
  });

  test("the warning has a long thread read ahead", async () => {
    const { sandbox, session, stored } = longThread(host, { COMPACT_PLUS_CONTEXT_WINDOW: "100000" });
    const { notice } = await sandbox.hook("userpromptsubmit", session.usage(HIGH_USAGE[host]), { prompt: "Go on." });
    await sandbox.settled();
    expect([notice.includes("% full"), existsSync(stored("checkpoint.json"))]).toEqual([true, true]);
  });

  test("a short thread's resume stores nothing", async () => {
    const sandbox = openSandbox();
    const session = sandbox.transcript(host).turn("Go.");
    await sandbox.start(session, "resume");
    await sandbox.settled();
    expect(existsSync(sandbox.folder(session))).toBe(false);
  });

  test.each([
    ["a refresh", { COMPACT_PLUS_INCREMENTAL_REFRESH: "2" }],
    ["news alone", {}],
    ["both ends", { COMPACT_PLUS_TRANSCRIPT_MODE: "head-tail" }],
  ])("a digest of %s is the same with the backlog as without", async (_, env) => {
    const { sandbox, session, stored } = longThread(host, env);
    await sandbox.compact(session);
    await sandbox.settled();
    grow(session, 91, 95);
    const digest = async () => (await sandbox.run(["show", session.id, "--digest"])).stdout;
    const resumed = await digest();
    rmSync(stored("backlog.json"));
    expect(resumed).toContain("Answer 95");
    expect(resumed).toBe(await digest());
  });

  test("a backlog is not used under another pattern to redact, and forget removes it", async () => {
    const { sandbox, session, stored, resume } = longThread(host);
    await resume();
    expect(readFileSync(stored("backlog.json"), "utf8")).toContain(EARLY);
    const env = { COMPACT_PLUS_REDACT: "auditors" };
    expect((await sandbox.run(["show", session.id, "--digest"], { env })).stdout).toContain("read by the [redacted]");
    await sandbox.run(["forget", session.id]);
    expect(existsSync(sandbox.folder(session))).toBe(false);
  });
});
