import { createReadStream, createWriteStream, lstatSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { crc32 } from "node:zlib";
import { readVersions, type Snapshot, type Version } from "../store/backup-index.ts";
import { restoredBytes } from "../store/backups.ts";
import { FILE_MODE, makeFolder, replaceFileLater } from "../store/files.ts";
import type { Thread } from "../store/home.ts";
import { transcriptName } from "../transcript/names.ts";
import { chooseThread } from "./choose.ts";
import { print, printJson, remark, size, table } from "./output.ts";

export interface RestoreOptions {
  backup?: number | undefined;
  out?: string | undefined;
  force?: boolean | undefined;
  json?: boolean | undefined;
}

function listVersions(thread: Thread, versions: readonly Version[], json: boolean | undefined): void {
  const rows = versions.map(({ number, at, files }) => ({
    backup: number,
    time: new Date(at).toISOString(),
    bytes: files[0].bytes,
    files: files.map(({ source }) => source),
  }));
  if (json) {
    printJson(rows);
    return;
  }
  print(
    table(
      ["BACKUP", "TIME", "SIZE", "FILES"],
      rows.map(({ backup, time, bytes, files }) => [String(backup), time, size(bytes), String(files.length)]),
    ),
  );
  remark(`To write one out: compact-plus restore ${thread.id} --backup ${versions.at(-1)?.number} --out FILE`);
}

/** A damaged backup must not take the place of a good file, so it is checked under another name first. */
function writeOut(thread: Thread, snapshot: Snapshot, path: string): Promise<void> {
  return replaceFileLater(path, (draft) =>
    pipeline(restoredBytes(thread, snapshot), createWriteStream(draft, { flags: "wx", mode: FILE_MODE })),
  );
}

/** An ancestor that is still in place may have grown since. Its backup must not cut it back. */
async function beginsWith(path: string, { bytes, crc }: Snapshot): Promise<boolean> {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size < bytes) return false;
  let sum = 0;
  if (bytes > 0) for await (const chunk of createReadStream(path, { end: bytes - 1 })) sum = crc32(chunk, sum);
  return sum === crc;
}

function requireRoom(path: string, force: boolean | undefined): void {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats && !stats.isFile()) throw new Error(`${path} is not a plain file; choose another --out`);
  if (stats && !force) throw new Error(`${path} exists; choose another --out, or pass --force to overwrite it`);
}

export async function restore(name: string | undefined, { backup, out, force, json }: RestoreOptions): Promise<void> {
  const thread = await chooseThread(name);
  const versions = await readVersions(thread);
  if (versions.length === 0) throw new Error(`session ${thread.id} has no backups; one is made at each compaction`);
  if (backup === undefined && out === undefined) return listVersions(thread, versions, json);

  const version = backup === undefined ? versions.at(-1) : versions.find(({ number }) => number === backup);
  if (!version)
    throw new Error(`there is no backup ${backup}; there are ${versions[0]?.number} to ${versions.at(-1)?.number}`);
  const given = resolve(out ?? ".");
  const isFolder = /[\\/]$/.test(out ?? "") || statSync(given, { throwIfNoEntry: false })?.isDirectory();
  // The transcripts that it builds on go beside it, under the names by which it refers to them.
  const targets: { snapshot: Snapshot; path: string }[] = [];
  for (const [index, snapshot] of version.files.entries()) {
    const named = join(isFolder ? given : dirname(given), transcriptName(snapshot.source));
    const path = index === 0 && !isFolder ? given : named;
    if (index > 0 && (await beginsWith(path, snapshot))) continue;
    requireRoom(path, force);
    targets.push({ snapshot, path });
  }
  for (const { snapshot, path } of targets) {
    makeFolder(dirname(path));
    await writeOut(thread, snapshot, path);
    if (!json) print(`Wrote ${path} (${size(snapshot.bytes)})`);
  }
  if (json) printJson({ backup: version.number, written: targets.map(({ path }) => path) });
}
