import { spawnSync } from "node:child_process";
import {
  chownSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, relative } from "node:path";
import { beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { endCooldown, outsidePlan, startCooldown, takeOutsideWarning } from "../../src/store/outside.ts";
import { removeExpired } from "../../src/store/retention.ts";
import { allEnded, compacted, filesUnder, RULE, scratch, scratchWithNotes, threadOf } from "../support/faults.mjs";

function plant(path, text = "theirs") {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}

it("no id leaves the store or passes for one of its files", async () => {
  const sandbox = scratch();
  const transcript = sandbox.transcript("claude").turn(RULE);
  const ids = ["../out", "..", join(sandbox.root, "out"), "a\\b", "a\0b", "a\n", "seen.json", "x".repeat(300)];
  const payloads = [...ids.map((id) => ({ session_id: id })), { agent_id: "../../out" }];
  for (const payload of payloads)
    expect(await sandbox.hook("precompact", transcript, payload)).toMatchObject({ status: 0, stdout: "" });
  const log = join(sandbox.store("claude"), "compact-plus.log");
  expect(filesUnder(sandbox.root).sort()).toEqual([log, transcript.path]);
  expect(sandbox.log("claude").match(/id has characters/g)).toHaveLength(payloads.length);
});

it("folders are 0700 and files 0600, however open the umask", async () => {
  const umask = process.umask(0);
  onTestFinished(() => void process.umask(umask));
  const sandbox = scratchWithNotes();
  const transcript = sandbox.transcript("claude").turn(RULE);
  const options = { payload: { custom_instructions: "keep the plan" }, env: { COMPACT_PLUS_DEBUG: "1" } };
  await sandbox.compact(transcript, options);
  await allEnded(sandbox);
  const paths = [sandbox.store("claude"), transcript.path.replace(".jsonl", "/compact-plus")].flatMap((top) => [
    top,
    ...readdirSync(top, { recursive: true }).map((name) => join(top, name)),
  ]);
  expect(paths.length).toBeGreaterThan(15);
  const isPrivate = (stats) => (stats.mode & 0o777) === (stats.isDirectory() ? 0o700 : 0o600);
  expect(paths.filter((path) => !isPrivate(statSync(path)))).toEqual([]);
});

describe("retention", () => {
  async function stored() {
    const sandbox = scratch();
    const transcript = sandbox.transcript("claude").turn(RULE);
    await compacted(sandbox, transcript);
    const thread = threadOf(sandbox, transcript);
    const expire = (...paths) => {
      for (const path of paths) utimesSync(path, 1, 1);
      removeExpired(thread);
    };
    return { sandbox, transcript, thread, expire, copies: transcript.path.replace(".jsonl", "/compact-plus") };
  }

  it("removes a thread and its copies only once its transcript is old too", async () => {
    const { transcript, thread, expire, copies } = await stored();
    expire(thread.folder);
    expect([thread.folder, copies].map(existsSync)).toEqual([true, true]);
    expire(transcript.path);
    expect([thread.folder, copies, transcript.path].map(existsSync)).toEqual([false, false, true]);
  });

  it("leaves all that we did not write", async () => {
    const { transcript, thread, expire, copies } = await stored();
    const theirs = [
      ...["diary.md", "2024-photos.gz", "index.json", "backups/state.md", "window.json/a"].map((name) =>
        join(thread.folder, name),
      ),
      ...["project/state.md", "project/thread.json", "report.99999999.tmp"].map((name) => join(thread.root, name)),
      join(copies, "state.md.mine"),
    ].map((path) => plant(path));
    expire(thread.folder, transcript.path, join(thread.root, "project"));
    const left = [...filesUnder(thread.root), ...filesUnder(copies)].filter((path) => !path.endsWith("seen.json"));
    expect(left.sort()).toEqual(theirs.sort());
  });

  it.each(["thread", "backups", "copies"])("follows no link in the place of the %s folder", async (which) => {
    const { sandbox, transcript, thread, expire, copies } = await stored();
    const folder = { thread: thread.folder, backups: join(thread.folder, "backups"), copies }[which];
    const target = join(sandbox.root, "elsewhere");
    renameSync(folder, target);
    symlinkSync(target, folder);
    symlinkSync("loop", join(thread.root, "loop"));
    const before = filesUnder(target);
    expire(thread.folder, transcript.path);
    expect(filesUnder(target)).toEqual(before);
  });
});

describe("the files under TMPDIR", () => {
  let [sandbox, thread] = [];
  const at = (kind) => join(sandbox.tmp, `claude-${kind}`, thread.id);
  beforeEach(() => {
    sandbox = scratch();
    thread = threadOf(sandbox, sandbox.transcript("claude"));
    vi.stubEnv("TMPDIR", sandbox.tmp);
    return () => vi.unstubAllEnvs();
  });

  it("count when they are the user's own regular files", () => {
    plant(at("active-plan"), "/plans/a.md\r\n");
    plant(at("compact-warn"), "81\n");
    expect(outsidePlan(thread)).toBe("/plans/a.md");
    expect([takeOutsideWarning(thread), takeOutsideWarning(thread)]).toEqual([81, undefined]);
    startCooldown(thread);
    expect(existsSync(at("compact-warned"))).toBe(true);
  });

  const SWAPS = {
    "a link": (path, aside) => symlinkSync(aside(path), path),
    "in a linked folder": (path, aside) => symlinkSync(aside(dirname(path)), dirname(path)),
    "a pipe": (path, aside) => aside(path) && spawnSync("mkfifo", [path]),
    huge: (path) => writeFileSync(path, "81".padEnd(5000)),
  };
  it.each(Object.keys(SWAPS))("do not count when one is %s", (kind) => {
    const aside = (path) => {
      renameSync(path, `${path}-aside`);
      return `${path}-aside`;
    };
    for (const name of ["active-plan", "compact-warn"]) SWAPS[kind](plant(at(name), "81"), aside);
    expect([outsidePlan(thread), takeOutsideWarning(thread)]).toEqual([undefined, undefined]);
    endCooldown(thread);
    expect(existsSync(at("compact-warn"))).toBe(true);
  });

  it("do not count when they are another user's", ({ skip }) => {
    const path = plant(at("compact-warn"), "81");
    try {
      chownSync(path, 12345, 12345);
    } catch {
      skip("only root can give a file away");
    }
    expect(takeOutsideWarning(thread)).toBeUndefined();
  });

  it("are written through no link", () => {
    const target = join(sandbox.root, "target");
    const kept = plant(join(target, "kept"));
    symlinkSync(target, dirname(at("compact-warned")));
    startCooldown(thread);
    renameSync(dirname(at("compact-warned")), join(sandbox.tmp, "aside"));
    mkdirSync(dirname(at("compact-warned")));
    for (const to of [kept, join(target, "new")]) {
      symlinkSync(to, join(sandbox.tmp, "link"));
      renameSync(join(sandbox.tmp, "link"), at("compact-warned"));
      startCooldown(thread);
    }
    expect(filesUnder(target).map((path) => [relative(target, path), readFileSync(path, "utf8")])).toEqual([
      ["kept", "theirs"],
    ]);
  });
});
