import { mkdirSync, readdirSync, renameSync, unlinkSync, writeFileSync } from "node:fs";
import { codeOf } from "../text/errors.ts";

export const FILE_MODE = 0o600;
const FOLDER_MODE = 0o700;

export function makeFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: FOLDER_MODE });
}

const isAbsent = (error: unknown): boolean => codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR";

/** Returns whether there was a file to remove. */
export function removeFile(path: string): boolean {
  try {
    unlinkSync(path);
    return true;
  } catch (error) {
    if (isAbsent(error)) return false;
    throw error;
  }
}

export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (isAbsent(error)) return [];
    throw error;
  }
}

/** For what a briefing can do without: a folder that cannot be read counts as empty. Writing to it fails, and is logged. */
export function readableNamesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** The name carries the writer's pid, so that what a killed writer left can be told from work in progress. */
export const draftOf = (path: string): string => `${path}.${process.pid}.tmp`;

/** Readers see the old file or the new one, never a part. `write` must create the draft that it is given. */
export function replaceFile(path: string, write: (draft: string) => void): void {
  const draft = draftOf(path);
  try {
    removeFile(draft);
    write(draft);
    renameSync(draft, path);
  } catch (error) {
    removeFile(draft);
    throw error;
  }
}

/** The same for a `write` that takes its time. */
export async function replaceFileLater<T>(path: string, write: (draft: string) => Promise<T>): Promise<T> {
  const draft = draftOf(path);
  try {
    const result = await write(draft);
    renameSync(draft, path);
    return result;
  } finally {
    removeFile(draft);
  }
}

/** `durable` waits for the disk. It is for what the transcript cannot give again. */
export function writeAtomic(path: string, text: string, durable = false): void {
  replaceFile(path, (draft) => writeFileSync(draft, text, { mode: FILE_MODE, flag: "wx", flush: durable }));
}

/** Creates an empty file. Of several processes that try at once, exactly one gets true. */
export function createOnce(path: string): boolean {
  try {
    writeFileSync(path, "", { mode: FILE_MODE, flag: "wx" });
    return true;
  } catch (error) {
    if (codeOf(error) === "EEXIST") return false;
    throw error;
  }
}
