import { createWriteStream, renameSync, statSync, truncateSync } from "node:fs";
import { basename, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { crc32, createGzip } from "node:zlib";
import type { OpenFile } from "../transcript/bytes.ts";
import { openTranscript } from "../transcript/compressed.ts";
import { fingerprint } from "../transcript/fingerprint.ts";
import { ARCHIVE_NAME, readVersions, type Snapshot, unpack, type Version, writeVersions } from "./backup-index.ts";
import { backupFolder } from "./documents.ts";
import { draftOf, FILE_MODE, makeFolder, namesIn, removeFile } from "./files.ts";
import type { Thread } from "./home.ts";
import { sweep } from "./jobs.ts";

const KEPT_VERSIONS = 50;
const CHUNK_BYTES = 1024 * 1024;
/** Up to here every byte is compared before an archive is extended. Beyond it that would cost more than the new lines. */
const FULL_CHECK_BYTES = 16 * 1024 * 1024;

function* chunks(file: OpenFile, from: number, to: number): Generator<Buffer> {
  for (let position = from; position < to; position += CHUNK_BYTES) {
    const wanted = Math.min(CHUNK_BYTES, to - position);
    const chunk = file.read(Buffer.allocUnsafe(wanted), position);
    if (chunk.length < wanted) throw new Error("the transcript was cut short while it was backed up");
    yield chunk;
  }
}

function stillBegins(file: OpenFile, earlier: Snapshot): boolean {
  if (earlier.bytes > file.size || fingerprint(file, earlier.bytes) !== earlier.fingerprint) return false;
  if (earlier.bytes > FULL_CHECK_BYTES && earlier.inode === file.inode) return true;
  let crc = 0;
  for (const chunk of chunks(file, 0, earlier.bytes)) crc = crc32(chunk, crc);
  return crc === earlier.crc;
}

/** Appends the file's bytes after `base` as one more gzip member. */
async function appendMember(path: string, file: OpenFile, base: Pick<Snapshot, "bytes" | "crc">): Promise<number> {
  let { crc } = base;
  function* counted(): Generator<Buffer> {
    for (const chunk of chunks(file, base.bytes, file.size)) {
      crc = crc32(chunk, crc);
      yield chunk;
    }
  }
  await pipeline(
    counted,
    createGzip({ chunkSize: CHUNK_BYTES }),
    createWriteStream(path, { flags: "a", mode: FILE_MODE, flush: true }),
  );
  return crc;
}

async function snapshotOf(folder: string, source: string, earlier: Snapshot | undefined): Promise<Snapshot> {
  const file = openTranscript(source);
  const sizeOf = (archive: string): number => statSync(join(folder, archive), { throwIfNoEntry: false })?.size ?? -1;
  const taken = { source, bytes: file.size, inode: file.inode, fingerprint: fingerprint(file, file.size) };
  try {
    if (earlier && sizeOf(earlier.archive) >= earlier.packed && stillBegins(file, earlier)) {
      const path = join(folder, earlier.archive);
      // Anything past the listed length is half a member from a worker that died.
      truncateSync(path, earlier.packed);
      try {
        const crc = earlier.bytes === file.size ? earlier.crc : await appendMember(path, file, earlier);
        return { ...taken, archive: earlier.archive, packed: sizeOf(earlier.archive), crc };
      } catch (error) {
        truncateSync(path, earlier.packed);
        throw error;
      }
    }
    const serial = Math.max(0, ...namesIn(folder).map((name) => Number(ARCHIVE_NAME.exec(name)?.[1] ?? 0))) + 1;
    const archive = `${serial}-${basename(source, ".zst").slice(-200)}.gz`;
    const draft = draftOf(join(folder, archive));
    try {
      const crc = await appendMember(draft, file, { bytes: 0, crc: 0 });
      renameSync(draft, join(folder, archive));
      return { ...taken, archive, packed: sizeOf(archive), crc };
    } finally {
      removeFile(draft);
    }
  } finally {
    file.close();
  }
}

/** Adds a version, unless nothing changed since the last. The caller holds the thread's lock. */
export async function backUp(thread: Thread, ancestors: readonly string[]): Promise<Version> {
  const folder = backupFolder(thread.folder);
  makeFolder(folder);
  sweep(folder);
  const versions = await readVersions(thread);
  const known = versions.flatMap(({ files }) => files);
  // By name, since a host may move a transcript to another folder.
  const snapshot = (source: string): Promise<Snapshot> =>
    snapshotOf(
      folder,
      source,
      known.findLast((file) => basename(file.source) === basename(source)),
    );
  const files: Version["files"] = [await snapshot(thread.transcript)];
  for (const ancestor of ancestors) files.push(await snapshot(ancestor));

  const last = versions.at(-1);
  if (last && JSON.stringify(last.files) === JSON.stringify(files)) return last;
  const version = { number: (last?.number ?? 0) + 1, at: Date.now(), files };
  const kept = [...versions, version].slice(-KEPT_VERSIONS);
  writeVersions(thread, kept);
  const needed = new Set(kept.flatMap((entry) => entry.files.map(({ archive }) => archive)));
  for (const { archive } of known) if (!needed.has(archive)) removeFile(join(folder, archive));
  return version;
}

/** A snapshot's bytes. Throws at the end if they are not the ones that were saved. */
export async function* restoredBytes(
  thread: Thread,
  { archive, packed, bytes, crc }: Snapshot,
): AsyncGenerator<Buffer> {
  let [length, sum] = [0, 0];
  for await (const chunk of unpack(thread, archive, packed)) {
    length += chunk.length;
    sum = crc32(chunk, sum);
    yield chunk;
  }
  if (length !== bytes || sum !== crc) throw new Error(`the backup ${archive} is damaged`);
}
