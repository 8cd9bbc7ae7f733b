import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { backupsOf, compacted, NOTE, RULE, scratch, scratchWithNotes } from "../support/faults.mjs";

const STORED = ["thread.json", "checkpoint.json", "prepared.json", "notes-1.json", "backups/index.json"];

async function compactedOnce() {
  const sandbox = scratchWithNotes();
  const transcript = sandbox.transcript("codex").turn(RULE);
  await compacted(sandbox, transcript);
  return { sandbox, transcript, at: (name) => join(sandbox.folder(transcript), name) };
}

const DAMAGE = {
  "cut short": (path) => writeFileSync(path, readFileSync(path).subarray(0, 30)),
  "of another shape": (path) => writeFileSync(path, '{"format":1,"data":7}'),
  "replaced by folders": (path) => {
    rmSync(path);
    mkdirSync(path);
  },
};

it.each(Object.keys(DAMAGE))("files that are %s are set aside, logged and rebuilt", async (kind) => {
  const { sandbox, transcript, at } = await compactedOnce();
  const [first] = await backupsOf(sandbox, transcript);
  for (const name of STORED) DAMAGE[kind](at(name));
  expect((await sandbox.hook("sessionstart record", transcript.boundary(), { source: "resume" })).context).toContain(
    RULE,
  );

  const { text } = await compacted(sandbox, transcript.turn("Go on."));
  expect(text).toContain(RULE);
  expect(text).toContain(NOTE);
  for (const name of STORED) {
    expect(existsSync(at(`${name}.damaged`)), name).toBe(true);
    expect(sandbox.log("codex")).toContain(`${name} was damaged`);
    expect(JSON.parse(readFileSync(at(name.replace("-1", "-2")), "utf8")).format).toBe(1);
  }
  expect(await backupsOf(sandbox, transcript)).toEqual([first, expect.stringContaining("Go on.")]);
});

it.each([[STORED], [STORED.slice(1)]])("files of a newer format are left alone: %j", async (names) => {
  const { sandbox, transcript, at } = await compactedOnce();
  const newer = '{"format":2,"data":{"from":"a later release"}}';
  for (const name of names) writeFileSync(at(name), newer);
  expect((await compacted(sandbox, transcript.turn("Go on."))).text).toContain(RULE);
  for (const name of names) expect(readFileSync(at(name), "utf8")).toBe(newer);
  expect(sandbox.log("codex")).toContain("newer format 2");
});

it("a history that was overwritten is written again", async () => {
  const { sandbox, transcript, at } = await compactedOnce();
  writeFileSync(at("history.md"), "x".repeat(5000));
  await compacted(sandbox, transcript.turn("Go on."));
  expect(readFileSync(at("history.md"), "utf8")).toMatch(/^# History[\s\S]*user: Never touch[\s\S]*user: Go on/);
  expect(sandbox.log("codex")).toContain("the history does not match its checkpoint");
});

it("a checkpoint from which the reader cannot go on is not used", async () => {
  const { sandbox, transcript, at } = await compactedOnce();
  const checkpoint = JSON.parse(readFileSync(at("checkpoint.json"), "utf8"));
  checkpoint.data.progress.reader.reader.calls = "none";
  writeFileSync(at("checkpoint.json"), JSON.stringify(checkpoint));
  expect((await compacted(sandbox, transcript.turn("Go on."))).text).toContain(RULE);
  expect(readFileSync(at("history.md"), "utf8")).toContain("user: Go on.");
});

const UNUSABLE = {
  "a file": (path) => writeFileSync(path, ""),
  "a link to itself": (path) => symlinkSync(path, path),
  "closed to us": (path) => mkdirSync(path, { mode: 0 }),
};

it.each(Object.keys(UNUSABLE))("the briefing arrives when the store and TMPDIR are %s", async (kind) => {
  const sandbox = scratch();
  const path = join(sandbox.root, "unusable");
  UNUSABLE[kind](path);
  const env = { COMPACT_PLUS_HOME: path, TMPDIR: path };
  const { record, state } = await sandbox.compact(sandbox.transcript("codex").turn(RULE), { env });
  if (kind === "closed to us") chmodSync(path, 0o700);
  expect(record).toContain(RULE);
  expect(state).toContain("# Compact Prep State");
});
