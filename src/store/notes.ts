import { join } from "node:path";
import { Notes } from "../notes/notes.ts";
import { readableNamesIn, removeFile } from "./files.ts";
import type { Thread } from "./home.ts";
import { FORMAT, formatOf, readStored, writeStored } from "./stored.ts";

/** Older versions are what a rewind or a fork goes back to. */
const KEPT_VERSIONS = 50;

const pathOf = (folder: string, version: number): string => join(folder, `notes-${version}.json`);

/** Newest first. */
export function notesVersions(folder: string): number[] {
  const numbers = readableNamesIn(folder).map((name) => Number(/^notes-(\d+)\.json/.exec(name)?.[1]));
  return [...new Set(numbers.filter(Boolean))].sort((a, b) => b - a);
}

/** A folder's notes, newest first. Each is read only when it is asked for. */
export function* storedNotes(thread: Thread, folder: string): Generator<Notes> {
  for (const version of notesVersions(folder)) {
    const notes = readStored(thread, pathOf(folder, version), Notes);
    if (notes) yield notes;
  }
}

export function writeNotes(thread: Thread, notes: Notes): void {
  const versions = notesVersions(thread.folder);
  writeStored(pathOf(thread.folder, (versions[0] ?? 0) + 1), notes, true);
  const expired = versions.slice(KEPT_VERSIONS).map((version) => pathOf(thread.folder, version));
  for (const path of expired) if (formatOf(path) <= FORMAT) removeFile(path);
}
