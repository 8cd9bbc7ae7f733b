import { lstatSync, rmdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { HOSTS } from "../hosts/hosts.ts";
import { backupFolder, DOCUMENTS } from "./documents.ts";
import { namesIn, removeFile } from "./files.ts";
import { type Owner, readOwner } from "./folder.ts";
import { type Home, THREAD_ID } from "./home.ts";
import { othersAtWork } from "./jobs.ts";

/** The store may have been pointed at a folder that holds other things, so only these names are ever removed. */
const OUR_FILES =
  /^(?:(?:thread|checkpoint|prepared|window|problem|notes-\d+|index)\.json|(?:state|history)\.md|(?:focus|rejected-reply)\.txt|\d+-.+\.gz|expected|warned|sent-\w+|(?:job|lock)-\d+)(?:\.damaged|\.\d+\.tmp)?$/;
const DAY_MS = 24 * 60 * 60 * 1000;

export interface StoredThread extends Owner {
  id: string;
  folder: string;
}

const isFolder = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === true;

function storedThread(home: Home, id: string): StoredThread[] {
  const folder = join(home.root, id);
  const owner = THREAD_ID.test(id) && isFolder(folder) ? readOwner(home, folder) : undefined;
  return owner ? [{ ...owner, id, folder }] : [];
}

export function storedThreads(home: Home): StoredThread[] {
  return namesIn(home.root).flatMap((id) => storedThread(home, id));
}

function removeOurs(folder: string, isOurs: (name: string) => boolean): string[] {
  if (!isFolder(folder)) return [];
  // The owner's file goes last, so that an interrupted removal can be taken up again.
  const names = namesIn(folder)
    .filter(isOurs)
    .sort((a, b) => Number(a === "thread.json") - Number(b === "thread.json"));
  for (const name of names) removeFile(join(folder, name));
  if (namesIn(folder).length === 0) rmdirSync(folder);
  return names.length > 0 ? [folder] : [];
}

/** Removes the copies beside a transcript. Returns the folders that had any. */
export function removeCopies({ host, transcript }: Pick<Owner, "host" | "transcript">): string[] {
  const copies = HOSTS[host].readableFolder(transcript);
  return copies
    ? removeOurs(copies, (name) => OUR_FILES.test(name) && DOCUMENTS.some((document) => name.startsWith(document)))
    : [];
}

/** Removes all that we wrote for a thread. Returns the folders that it was in. */
export function removeThread(thread: StoredThread): string[] {
  const isOurs = (name: string): boolean => OUR_FILES.test(name);
  const copies = removeCopies(thread);
  removeOurs(backupFolder(thread.folder), isOurs);
  return [...removeOurs(thread.folder, isOurs), ...copies];
}

/** A thread is untouched while neither we nor its host write for it. */
export function removeExpired(home: Home): void {
  const cutoff = Date.now() - home.settings("RETENTION_DAYS") * DAY_MS;
  const isOld = (path: string): boolean => (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) < cutoff;
  const unused = namesIn(home.root).filter((id) => isOld(join(home.root, id)));
  for (const thread of unused.flatMap((id) => storedThread(home, id))) {
    if (isOld(thread.transcript) && !othersAtWork(thread.folder, "lock")) removeThread(thread);
  }
}
