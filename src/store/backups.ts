import { createWriteStream, existsSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { crc32, createGzip } from "node:zlib";
import { messageOf } from "../text/errors.ts";
import { type OpenFile, withFile } from "../transcript/bytes.ts";
import { openTranscript, storedPath } from "../transcript/compressed.ts";
import { fingerprint } from "../transcript/fingerprint.ts";
import { isCompressed, transcriptName } from "../transcript/names.ts";
import { ARCHIVE_NAME, readVersions, type Snapshot, unpack, type Version, writeVersions } from "./backup-index.ts";
import { backupFolder } from "./documents.ts";
import { FILE_MODE, makeFolder, namesIn, removeFile, replaceFileLater } from "./files.ts";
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

const sealOf = (path: string, packed: number): number =>
  withFile(path, (archive) => fingerprint(archive, packed, FULL_CHECK_BYTES));

/** What is added to a damaged archive could never be unpacked. */
function isSound(thread: Thread, { archive, packed, seal }: Snapshot): boolean {
  const path = join(backupFolder(thread.folder), archive);
  if (seal < 0) return false;
  if (existsSync(path) && sealOf(path, packed) === seal) return true;
  thread.log(`the backup ${archive} is damaged or gone; a new one is started`);
  return false;
}

type Packed = Pick<Snapshot, "archive" | "crc">;

async function extendArchive(folder: string, file: OpenFile, earlier: Snapshot): Promise<Packed> {
  const path = join(folder, earlier.archive);
  // Anything past the listed length is half a member from a worker that died.
  truncateSync(path, earlier.packed);
  try {
    const crc = earlier.bytes === file.size ? earlier.crc : await appendMember(path, file, earlier);
    return { archive: earlier.archive, crc };
  } catch (error) {
    truncateSync(path, earlier.packed);
    throw error;
  }
}

async function startArchive(folder: string, file: OpenFile, name: string): Promise<Packed> {
  const serial = Math.max(0, ...namesIn(folder).map((other) => Number(ARCHIVE_NAME.exec(other)?.[1] ?? 0))) + 1;
  const archive = `${serial}-${name.slice(-200)}.gz`;
  const crc = await replaceFileLater(join(folder, archive), (draft) => appendMember(draft, file, { bytes: 0, crc: 0 }));
  return { archive, crc };
}

async function snapshotOf(thread: Thread, source: string, listed: Snapshot | undefined): Promise<Snapshot> {
  const folder = backupFolder(thread.folder);
  const earlier = listed && isSound(thread, listed) ? listed : undefined;
  const stored = storedPath(source);
  const { ino: inode, mtimeMs: changedAt } = statSync(stored);
  // A compressed transcript is not written to, and comparing it would mean unpacking it all.
  if (isCompressed(stored) && earlier?.inode === inode && earlier.changedAt === changedAt) return earlier;
  const file = openTranscript(source);
  try {
    const taken = { source, bytes: file.size, inode, changedAt, fingerprint: fingerprint(file, file.size) };
    const { archive, crc } =
      earlier && stillBegins(file, earlier)
        ? await extendArchive(folder, file, earlier)
        : await startArchive(folder, file, transcriptName(source));
    const packed = statSync(join(folder, archive)).size;
    return { ...taken, archive, crc, packed, seal: sealOf(join(folder, archive), packed) };
  } finally {
    file.close();
  }
}

const contentOf = (files: readonly Snapshot[]): string =>
  JSON.stringify(files.map(({ source, archive, packed }) => [source, archive, packed]));

/** Adds a version, unless nothing changed since the last. The caller holds the thread's lock. */
export async function backUp(thread: Thread, ancestors: readonly string[]): Promise<Version> {
  const folder = backupFolder(thread.folder);
  makeFolder(folder);
  sweep(folder);
  const versions = await readVersions(thread);
  const known = versions.flatMap(({ files }) => files);
  const listed = (source: string): Snapshot | undefined =>
    known.findLast((file) => transcriptName(file.source) === transcriptName(source));
  const files: Version["files"] = [await snapshotOf(thread, thread.transcript, listed(thread.transcript))];
  for (const ancestor of ancestors) {
    const earlier = listed(ancestor);
    try {
      files.push(await snapshotOf(thread, ancestor, earlier));
    } catch (error) {
      thread.log(`could not back up ${ancestor}: ${messageOf(error)}`);
      if (earlier) files.push(earlier);
    }
  }

  const last = versions.at(-1);
  const unchanged = last && contentOf(last.files) === contentOf(files);
  const version = unchanged ? { ...last, files } : { number: (last?.number ?? 0) + 1, at: Date.now(), files };
  const kept = [...versions.filter(({ number }) => number !== version.number), version].slice(-KEPT_VERSIONS);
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
