import { createReadStream, statSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { constants, crc32, createGunzip } from "node:zlib";
import * as v from "valibot";
import { transcriptName } from "../transcript/names.ts";
import { backupFolder } from "./documents.ts";
import { namesIn } from "./files.ts";
import type { Thread } from "./home.ts";
import { readStored, requireOwnFormat, writeStored } from "./stored.ts";

export const ARCHIVE_NAME = /^(\d+)-([^\\/]+)\.gz$/;

/** A transcript at one moment: the first `bytes` of an archive, which its first `packed` bytes unpack to. */
const Snapshot = v.object({
  archive: v.pipe(v.string(), v.regex(ARCHIVE_NAME)),
  source: v.string(),
  bytes: v.number(),
  packed: v.number(),
  crc: v.number(),
  inode: v.number(),
  fingerprint: v.number(),
  /** The fingerprint of the packed bytes, and the transcript's time of change. */
  seal: v.number(),
  changedAt: v.number(),
});
export type Snapshot = v.InferOutput<typeof Snapshot>;

/** The thread's own transcript first, then those that it builds on. */
const Version = v.object({ number: v.number(), at: v.number(), files: v.tupleWithRest([Snapshot], Snapshot) });
export type Version = v.InferOutput<typeof Version>;

const indexPath = (thread: Thread): string => join(backupFolder(thread.folder), "index.json");

/** An archive's bytes. A member that a crash cut short gives what it has. */
export function unpack(thread: Thread, archive: string, packed: number): AsyncIterable<Buffer> {
  const file = createReadStream(join(backupFolder(thread.folder), archive), { end: Math.max(packed - 1, 0) });
  return pipeline(file, createGunzip({ finishFlush: constants.Z_SYNC_FLUSH }), () => {});
}

/** With the index lost, each archive still gives its transcript as it last was. It is not appended to again. */
async function adopt(thread: Thread, archive: string, number: number): Promise<Version> {
  const { size, mtimeMs } = statSync(join(backupFolder(thread.folder), archive));
  const source = ARCHIVE_NAME.exec(archive)?.[2] ?? "";
  const snapshot: Snapshot = {
    archive,
    source,
    bytes: 0,
    packed: size,
    crc: 0,
    inode: -1,
    fingerprint: -1,
    seal: -1,
    changedAt: -1,
  };
  try {
    for await (const chunk of unpack(thread, archive, size)) {
      snapshot.bytes += chunk.length;
      snapshot.crc = crc32(chunk, snapshot.crc);
    }
  } catch {
    thread.log(`the backup ${archive} is damaged after ${snapshot.bytes} bytes`);
  }
  return { number, at: mtimeMs, files: [snapshot] };
}

/** Oldest first. */
export async function readVersions(thread: Thread): Promise<Version[]> {
  requireOwnFormat(indexPath(thread));
  const listed = readStored(thread, indexPath(thread), v.array(Version));
  if (listed) return listed;
  const archives = namesIn(backupFolder(thread.folder)).filter((name) => ARCHIVE_NAME.test(name));
  archives.sort((a, b) => Number.parseInt(a, 10) - Number.parseInt(b, 10));
  // The thread's own transcripts come last, so that the newest version is not an ancestor.
  const isOwn = (archive: string): number => Number(archive.includes(transcriptName(thread.transcript)));
  archives.sort((a, b) => isOwn(a) - isOwn(b));
  return Promise.all(archives.map((archive, index) => adopt(thread, archive, index + 1)));
}

export function writeVersions(thread: Thread, versions: Version[]): void {
  writeStored(indexPath(thread), versions, true);
}
