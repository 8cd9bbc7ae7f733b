import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import {
  allEnded,
  backupsOf,
  compacted,
  filesUnder,
  NOTE,
  RULE,
  scratch,
  scratchWithNotes,
} from "../support/faults.mjs";
import { isRunning } from "../support/sandbox.mjs";

/** Kills for each hook and for the worker. `KILLS=200 npm test -- crashes` is the thorough run. */
const KILLS = Number(process.env.KILLS ?? 4);
const TIMEOUT = 120_000 + KILLS * 20_000;
const moments = (seed) => fc.sample(fc.noBias(fc.integer({ min: 0, max: 1000 })), { seed, numRuns: KILLS });

const leftovers = (sandbox) =>
  filesUnder(sandbox.root).filter((path) => /(?:job|lock)-\d+$|\.tmp$|\.damaged$/.test(path));

/** A session that has been compacted once, with the checks that must hold whatever is killed after that. */
async function survivor(host) {
  const sandbox = scratchWithNotes();
  const transcript = sandbox.transcript(host).turn(RULE);
  await compacted(sandbox, transcript);
  const folder = sandbox.folder(transcript);
  let [turns, backups] = [0, 1];
  const addTurn = () => transcript.shell("make", "ok\n".repeat(10)).turn(`Now do step ${++turns}.`);

  async function expectWhole() {
    const stored = filesUnder(folder).filter((path) => path.endsWith(".json"));
    for (const path of stored) expect(JSON.parse(readFileSync(path, "utf8")).format).toBe(1);
    const notes = stored.filter((path) => /notes-\d+\.json$/.test(path));
    expect(notes.length).toBeGreaterThan(0);
    for (const path of notes) expect(readFileSync(path, "utf8")).toContain(NOTE);
    const [whole, versions] = [readFileSync(transcript.path, "utf8"), await backupsOf(sandbox, transcript)];
    expect(versions.length).toBeGreaterThanOrEqual(backups);
    expect(versions.filter((text) => !text || !whole.startsWith(text))).toEqual([]);
    backups = versions.length;
  }

  async function expectRecovery() {
    addTurn();
    const { text } = await sandbox.compact(transcript);
    await allEnded(sandbox);
    for (const expected of [RULE, NOTE, `Now do step ${turns}.`]) expect(text).toContain(expected);
    expect((await backupsOf(sandbox, transcript)).at(-1)).toContain(`Now do step ${turns}.`);
    const steps = readFileSync(join(folder, "history.md"), "utf8").match(/(?<=user: Now do step )\d+/g);
    expect(steps.map(Number)).toEqual(Array.from({ length: turns }, (_, index) => index + 1));
    expect(leftovers(sandbox)).toEqual([]);
    expect(readdirSync(sandbox.tmp)).toEqual([]);
    expect(sandbox.log(host)).toBe("");
  }
  return { sandbox, transcript, folder, addTurn, expectWhole, expectRecovery };
}

describe("SIGKILL at a random moment", () => {
  const HOOKS = [
    ["precompact", "claude", { custom_instructions: "keep the plan" }],
    ["sessionstart record", "claude", { source: "compact" }],
    ["sessionstart state", "codex", { source: "compact" }],
    ["postcompact", "codex", {}],
    ["userpromptsubmit", "codex", { prompt: "Go on." }],
    ["posttooluse", "codex", {}],
    ["stop", "claude", { context_window: { context_window_size: 200_000 } }],
  ];

  it.each(HOOKS)(
    "of %s loses nothing, and the next compaction recovers",
    async (command, host, payload) => {
      const { sandbox, transcript, folder, addTurn, expectWhole, expectRecovery } = await survivor(host);
      const input = JSON.stringify({ session_id: transcript.id, transcript_path: transcript.path, ...payload });
      // A briefing is owed and the window is unknown, so that each hook has its most to do.
      const start = () => {
        addTurn().boundary();
        for (const name of ["sent-record", "sent-state", "window.json"]) rmSync(join(folder, name), { force: true });
        return sandbox.run(command.split(" "), { input, env: sandbox.hookEnv(host) });
      };
      const began = performance.now();
      await start();
      const lifetime = performance.now() - began;

      for (const [index, moment] of moments(command.length).entries()) {
        const run = start();
        // The first part of its life is Node's own start.
        await pause(lifetime * (0.4 + (0.6 * moment) / 1000));
        run.child.kill("SIGKILL");
        await run;
        await allEnded(sandbox);
        await expectWhole();
        if (index % 10 === 9 || index === KILLS - 1) await expectRecovery();
      }
    },
    TIMEOUT,
  );

  it(
    "of the worker loses nothing, and the next compaction recovers",
    async () => {
      const { sandbox, folder, addTurn, expectWhole, expectRecovery } = await survivor("codex");
      const start = async () => {
        await sandbox.hook("precompact", addTurn());
        return readdirSync(folder).flatMap((name) => /^job-(\d+)$/.exec(name)?.[1] ?? []);
      };
      await start();
      const began = performance.now();
      await sandbox.settled();
      const lifetime = performance.now() - began;

      for (const [index, moment] of moments(1).entries()) {
        const workers = await start();
        await pause((lifetime * moment) / 1000);
        for (const pid of workers.filter(isRunning)) spawnSync("kill", ["-KILL", pid]);
        await allEnded(sandbox);
        await expectWhole();
        if (index % Math.ceil(KILLS / 20) === 0 || index === KILLS - 1) await expectRecovery();
      }
    },
    TIMEOUT,
  );
});

describe("at the same time", () => {
  it("20 threads each get their own briefing and backup", { timeout: 240_000 }, async () => {
    const sandbox = scratchWithNotes();
    const rule = (index) => `Never touch the folder vendor${index}x.`;
    const threads = Array.from({ length: 20 }, (_, index) =>
      sandbox.transcript(index % 2 ? "claude" : "codex").turn(rule(index)),
    );
    const env = { COMPACT_PLUS_NOTES_WAIT: "170", COMPACT_PLUS_BACKEND_TIMEOUT: "0" };
    const briefings = await Promise.all(threads.map((transcript) => sandbox.compact(transcript, { env })));
    await allEnded(sandbox);
    for (const [index, { text }] of briefings.entries()) {
      expect(new Set(text.match(/vendor\d+x/g))).toEqual(new Set([`vendor${index}x`]));
      expect(text).toContain(NOTE);
      expect(await backupsOf(sandbox, threads[index])).toEqual([expect.stringContaining(rule(index))]);
    }
    expect(leftovers(sandbox).filter((path) => !path.includes("job-"))).toEqual([]);
    expect(sandbox.log("claude") + sandbox.log("codex")).toBe("");
  });

  it("the workers of one thread take turns, and only the first calls the backend", async () => {
    const { sandbox, transcript, folder, addTurn, expectWhole, expectRecovery } = await survivor("codex");
    addTurn();
    await Promise.all([1, 2, 3].map(() => sandbox.hook("precompact", transcript)));
    await allEnded(sandbox);
    await expectWhole();
    expect(readdirSync(folder).filter((name) => name.startsWith("notes-"))).toEqual(["notes-1.json", "notes-2.json"]);
    expect(await backupsOf(sandbox, transcript)).toHaveLength(2);
    await expectRecovery();
  });

  it("several hooks of one thread deliver each part once between them", async () => {
    const sandbox = scratch();
    const transcript = sandbox.transcript("codex").turn(RULE).boundary();
    await sandbox.hook("postcompact", transcript);
    const hooks = ["posttooluse", "posttooluse", "posttooluse", "userpromptsubmit"];
    const outputs = await Promise.all(hooks.map((hook) => sandbox.hook(hook, transcript)));
    const parts = outputs.flatMap(({ context }) => context.match(/(?<=^<compact-plus part=")\w+/gm) ?? []);
    expect(parts.sort()).toEqual(["record", "state"]);
  });
});

it.runIf(existsSync("/proc/self"))("a lock whose pid now belongs to a younger process holds nobody up", async () => {
  const sandbox = scratch();
  const transcript = sandbox.transcript("codex").turn(RULE);
  const stale = ["lock", "job"].map((kind) => join(sandbox.folder(transcript), `${kind}-${process.pid}`));
  mkdirSync(sandbox.folder(transcript), { recursive: true });
  for (const path of stale) writeFileSync(path, "");
  spawnSync("touch", ["-d", "2001-01-01", ...stale]);
  expect((await compacted(sandbox, transcript)).text).toContain(RULE);
  expect(leftovers(sandbox)).toEqual([]);
});

const canMount = spawnSync("unshare", ["-rm", "mount", "-t", "tmpfs", "tmpfs", "/tmp"]).status === 0;

it.runIf(canMount)("a full disk costs no briefing, note or backup", { timeout: 240_000 }, () => {
  const script = fileURLToPath(new URL("../support/full-disk.mjs", import.meta.url));
  const sandbox = scratchWithNotes();
  const { status, stderr } = spawnSync("unshare", ["-rm", process.execPath, script], {
    env: sandbox.env,
    encoding: "utf8",
  });
  expect(stderr).toBe("");
  expect(status).toBe(0);
});
