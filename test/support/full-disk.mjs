// Run in a private mount namespace, with the environment of a sandbox that has a backend. The store is a small tmpfs.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { Sandbox } from "./sandbox.mjs";

const disk = join(process.env.HOME, "disk");
mkdirSync(disk);
execFileSync("mount", ["-t", "tmpfs", "-o", "size=2m", "tmpfs", disk]);
const sandbox = new Sandbox({ ...process.env, COMPACT_PLUS_HOME: disk });
sandbox.store = () => disk;

function fill(pagesLeft) {
  const { bavail, bsize } = statfsSync(disk);
  writeFileSync(join(disk, "filler"), Buffer.alloc((bavail - pagesLeft) * bsize));
}

const transcript = sandbox.transcript("codex").turn("Never touch the vendor folder.");
const folder = sandbox.folder(transcript);
const backedUp = () => {
  const archives = readdirSync(join(folder, "backups")).filter((name) => name.endsWith(".gz"));
  assert.equal(archives.length, 1);
  return String(gunzipSync(readFileSync(join(folder, "backups", archives[0]))));
};

async function compactAfter(prompt) {
  transcript.shell("cat data", randomBytes(20_000).toString("hex")).turn(prompt);
  const { text } = await sandbox.compact(transcript, { payload: { custom_instructions: "keep the plan" } });
  await sandbox.settled();
  for (const expected of [prompt, "Never touch the vendor folder.", "polling drops events"])
    assert.ok(text.includes(expected), `the briefing after "${prompt}" lacks "${expected}"`);
}

await compactAfter("Begin.");
// With each amount of room, another write is the first to fail.
for (const pagesLeft of [0, 2, 5, 16]) {
  const before = backedUp();
  fill(pagesLeft);
  await compactAfter(`Go on with ${pagesLeft} pages left.`);
  assert.ok(backedUp().startsWith(before));
  assert.ok(readFileSync(transcript.path, "utf8").startsWith(backedUp()));
  rmSync(join(disk, "filler"));
}
await compactAfter("There is room again.");
assert.match(backedUp(), /There is room again/);
assert.equal(readFileSync(join(folder, "history.md"), "utf8").match(/user: Go on with/g).length, 4);
assert.deepEqual(
  readdirSync(disk, { recursive: true }).filter((name) => /lock-|job-|\.tmp$|\.damaged$/.test(name)),
  [],
);
assert.match(sandbox.log("codex"), /ENOSPC/);

// Threads that the store has never seen, one of them a subagent that only PostToolUse reaches.
fill(0);
const fresh = sandbox.transcript("claude").turn("Never force-push.");
assert.match((await sandbox.compact(fresh)).text, /Never force-push/);
const source = { subagent: { thread_spawn: { depth: 1 } } };
const subagent = sandbox.transcript("codex", { meta: { source } }).turn("Audit the parser.");
const payload = { session_id: transcript.id, agent_id: subagent.id };
await sandbox.hook("precompact", subagent, payload);
await sandbox.hook("postcompact", subagent.boundary(), payload);
const { context } = await sandbox.hook("posttooluse", subagent, payload);
assert.match(context, /Audit the parser/);
assert.equal((await sandbox.hook("posttooluse", subagent.injected(context), payload)).context, "");
await sandbox.close();
