import { createHash } from "node:crypto";
import {
  appendFileSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { basename, join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, it, vi } from "vitest";
import { readVersions } from "../../src/store/backup-index.ts";
import { backUp } from "../../src/store/backups.ts";
import { asZstd, backupsOf, eventsOf, filesUnder, restored, scratch, threadOf } from "../support/faults.mjs";

const reads = vi.hoisted(() => ({ bytes: 0 }));
vi.mock("node:fs", async (original) => {
  const fs = await original();
  const readSync = (...args) => {
    const gained = fs.readSync(...args);
    reads.bytes += gained;
    return gained;
  };
  return { ...fs, readSync };
});

function session(sandbox = scratch()) {
  const transcript = sandbox.transcript("codex");
  const thread = threadOf(sandbox, transcript);
  const folder = join(thread.folder, "backups");
  const archive = (version) => join(folder, version.files[0].archive);
  return { sandbox, transcript, thread, folder, archive };
}

it("every version restores byte for byte, and plain gunzip gives the newest, whatever the file went through", async () => {
  const sandbox = scratch();
  const change = fc.tuple(fc.constantFrom("grow", "grow", "rewrite", "truncate", "replace", "crash"), fc.uint8Array());
  const property = fc.asyncProperty(fc.array(change, { minLength: 1, maxLength: 6 }), async (changes) => {
    const { transcript, thread, archive } = session(sandbox);
    const { path } = transcript;
    const originals = new Map();
    let version = null;
    for (const [kind, bytes] of changes) {
      if (kind === "crash" && version) appendFileSync(archive(version), gzipSync(bytes).subarray(0, 12));
      if (kind === "rewrite") writeFileSync(path, bytes);
      else if (kind === "truncate") writeFileSync(path, readFileSync(path).subarray(0, bytes.length));
      else if (kind === "replace") {
        writeFileSync(`${path}.new`, Buffer.concat([readFileSync(path), bytes]));
        renameSync(`${path}.new`, path);
      } else appendFileSync(path, bytes);
      version = await backUp(thread, []);
      originals.set(version.number, readFileSync(path));
      expect(gunzipSync(readFileSync(archive(version)))).toEqual(readFileSync(path));
    }
    const versions = await readVersions(thread);
    expect(versions).toHaveLength(originals.size);
    for (const { number, files } of versions) expect(await restored(thread, files[0])).toEqual(originals.get(number));
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

it("20 versions take at most 1.2 times one gzip of the transcript", async () => {
  const { transcript, thread, folder } = session();
  const hash = (text) => createHash("sha256").update(text).digest("hex");
  for (let version = 0; version < 20; version++) {
    for (let call = 0; call < 100; call++)
      transcript.shell("git log", [1, 2, 3].map((row) => `commit ${hash(`${version} ${call} ${row}`)}`).join("\n"));
    await backUp(thread, []);
  }
  expect(await readVersions(thread)).toHaveLength(20);
  const used = filesUnder(folder).reduce((sum, path) => sum + statSync(path).size, 0);
  expect(used).toBeLessThan(1.2 * gzipSync(readFileSync(transcript.path)).length);
});

it("a later compaction reads its new lines and a few samples, not the whole transcript", async () => {
  const { transcript, thread } = session();
  for (let call = 0; call < 20; call++) transcript.shell("make", "ok\n".repeat(200_000));
  const { progress } = eventsOf(transcript);
  await backUp(thread, []);
  transcript.turn("Go on.");
  reads.bytes = 0;
  expect(eventsOf(transcript, { from: progress }).prompts).toEqual(["Go on."]);
  await backUp(thread, []);
  expect(statSync(transcript.path).size).toBeGreaterThan(30e6);
  expect(reads.bytes).toBeLessThan(8e6);
});

it("an archive that was damaged is not built upon", async () => {
  const { transcript, thread, archive } = session();
  const path = archive(await backUp(thread, []));
  writeFileSync(path, readFileSync(path).fill(0, 40, 44));
  transcript.turn("Go on.");
  const { files } = await backUp(thread, []);
  expect(await restored(thread, files[0])).toEqual(readFileSync(transcript.path));
  expect(thread.logged).toEqual([expect.stringContaining("is damaged")]);
});

it("the newest 50 versions are kept, and an archive goes with its last version", async () => {
  const { sandbox, transcript, thread, folder } = session();
  await backUp(thread, []);
  writeFileSync(transcript.path, "");
  for (let version = 0; version < 50; version++) {
    appendFileSync(transcript.path, "x");
    await backUp(thread, []);
  }
  expect(await backupsOf(sandbox, transcript)).toEqual(Array.from({ length: 50 }, (_, index) => "x".repeat(index + 1)));
  expect(readdirSync(folder)).toEqual([`2-${basename(transcript.path)}.gz`, "index.json"]);
});

it("an ancestor is stored once, though it is compressed and then deleted", async () => {
  const { sandbox, transcript, thread, folder } = session();
  const { path } = sandbox.transcript("codex").turn("Never force-push.").shell("make", "ok\n".repeat(200_000));
  const original = readFileSync(path);
  await backUp(thread, [path]);
  writeFileSync(`${path}.zst`, asZstd(original));
  utimesSync(`${path}.zst`, 1, 1);
  rmSync(path);
  await backUp(thread, [path]);

  reads.bytes = 0;
  await backUp(thread, [path]);
  expect(reads.bytes).toBeLessThan(original.length / 10);

  rmSync(`${path}.zst`);
  transcript.turn("Go on.");
  const { files } = await backUp(thread, [path]);
  expect(await restored(thread, files[0])).toEqual(readFileSync(transcript.path));
  expect((await restored(thread, files[1])).equals(original)).toBe(true);
  expect(readdirSync(folder)).toHaveLength(3);
});
