import { constants, copyFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { makeFolder, replaceFile } from "./files.ts";
import type { Thread } from "./home.ts";
import { sweep } from "./jobs.ts";

export const STATE_NAME = "state.md";
export const HISTORY_NAME = "history.md";
/** The files that are meant for the agent to read. */
export const DOCUMENTS = [STATE_NAME, HISTORY_NAME];

export const statePath = (folder: string): string => join(folder, STATE_NAME);
export const backupFolder = (folder: string): string => join(folder, "backups");

/** Copies the documents to where the agent reads without a permission prompt, on hosts that have such a place. */
export function shareDocuments(thread: Thread, names: readonly string[]): void {
  const target = thread.host.readableFolder(thread.transcript);
  if (!target) return;
  makeFolder(target);
  sweep(target);
  for (const name of names.filter((document) => existsSync(join(thread.folder, document)))) {
    const mode = constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE;
    replaceFile(join(target, name), (draft) => copyFileSync(join(thread.folder, name), draft, mode));
  }
}
