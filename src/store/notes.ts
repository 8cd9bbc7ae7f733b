import { join } from "node:path";
import { HOSTS } from "../hosts/hosts.ts";
import { areLive, inherited, Notes, nameOf } from "../notes/notes.ts";
import { withFile } from "../transcript/bytes.ts";
import { storedPath } from "../transcript/compressed.ts";
import { fingerprint } from "../transcript/fingerprint.ts";
import type { Progress, Source } from "../transcript/progress.ts";
import { readableNamesIn, removeFile } from "./files.ts";
import { storeRoot, THREAD_ID, type Thread } from "./home.ts";
import { FORMAT, formatOf, readStored, writeStored } from "./stored.ts";

/** Older versions are what a rewind or a fork goes back to. */
const KEPT_VERSIONS = 50;

const pathOf = (folder: string, version: number): string => join(folder, `notes-${version}.json`);

/** Newest first. */
export function notesVersions(folder: string): number[] {
  const numbers = readableNamesIn(folder).map((name) => Number(/^notes-(\d+)\.json/.exec(name)?.[1]));
  return [...new Set(numbers.filter(Boolean))].sort((a, b) => b - a);
}

function folderOf(thread: Thread, source: Source): string | undefined {
  const host = HOSTS[source.host];
  const id = host.threadIdOf(source.path);
  if (!THREAD_ID.test(id)) return undefined;
  return join(host === thread.host ? thread.root : storeRoot(host, { ...host.configuredEnv(), ...process.env }), id);
}

function fitsTranscript({ covers, origin }: Notes, own: Source): boolean {
  if (covers[0]?.name !== nameOf(own) || storedPath(own.path).endsWith(".zst")) return true;
  return withFile(
    own.path,
    (file) => origin.bytes <= file.size && fingerprint(file, origin.bytes) === origin.fingerprint,
  );
}

/** The thread's own folder, then those of the threads that it builds on. */
export function notesFolders(thread: Thread, [, ...linked]: readonly Source[]): string[] {
  return [...new Set([thread.folder, ...linked.flatMap((source) => folderOf(thread, source) ?? [])])];
}

/** The newest notes that describe the thread as it now is: its own, else those of a thread that it builds on. */
export function readNotes(thread: Thread, { sources }: Progress): Notes | undefined {
  const [own] = sources;
  for (const folder of notesFolders(thread, sources)) {
    for (const version of notesVersions(folder)) {
      const notes = readStored(thread, pathOf(folder, version), Notes);
      if (notes && areLive(notes, sources) && fitsTranscript(notes, own)) return inherited(notes, own);
    }
  }
  return undefined;
}

export function writeNotes(thread: Thread, notes: Notes): void {
  const versions = notesVersions(thread.folder);
  writeStored(pathOf(thread.folder, (versions[0] ?? 0) + 1), notes, true);
  const expired = versions.slice(KEPT_VERSIONS).map((version) => pathOf(thread.folder, version));
  for (const path of expired) if (formatOf(path) <= FORMAT) removeFile(path);
}
