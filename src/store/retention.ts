import { existsSync, lstatSync, rmdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { HOSTS } from "../hosts/hosts.ts";
import { messageOf } from "../text/errors.ts";
import { backupFolder, DOCUMENTS } from "./documents.ts";
import { namesIn, removeFile } from "./files.ts";
import { type Owner, readOwner } from "./folder.ts";
import { type Home, THREAD_ID } from "./home.ts";
import { othersAtWork, sweep } from "./jobs.ts";

/** The store may have been pointed at a folder that holds other things, so only these names are ever removed. */
const OUR_FILES = {
  root: /^(?:(?:seen|backend)\.json|compact-plus\.log(?:\.old)?)$/,
  thread:
    /^(?:(?:thread|checkpoint|backlog|prepared|window|problem|notes-\d+)\.json|(?:state|history)\.md|(?:focus|rejected-reply)\.txt|expected|warned|sent-\w+|(?:job|lock)-\d+)$/,
  backups: /^(?:index\.json|\d+-.+\.gz)$/,
};
/** What a draft or a damaged file has after its name. */
const ENDING = /\.(?:damaged|\d+\.tmp)$/;
const DAY_MS = 24 * 60 * 60 * 1000;

export interface StoredThread extends Owner {
  id: string;
  folder: string;
}

const isFolder = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === true;

function storedThread(home: Home, id: string): StoredThread[] {
  const folder = join(home.root, id);
  const owner = THREAD_ID.test(id) && isFolder(folder) ? readOwner(folder) : undefined;
  return owner ? [{ ...owner, id, folder }] : [];
}

export function storedThreads(home: Home): StoredThread[] {
  return namesIn(home.root).flatMap((id) => storedThread(home, id));
}

function removeOurs(folder: string, isOurs: (name: string) => boolean): string[] {
  if (!isFolder(folder)) return [];
  // The owner's file goes last, so that an interrupted removal can be taken up again.
  const names = namesIn(folder)
    .filter((name) => isOurs(name.replace(ENDING, "")) && !isFolder(join(folder, name)))
    .sort((a, b) => Number(a === "thread.json") - Number(b === "thread.json"));
  for (const name of names) removeFile(join(folder, name));
  if (namesIn(folder).length === 0) rmdirSync(folder);
  return names.length > 0 ? [folder] : [];
}

/** Removes the copies beside a transcript. Returns the folders that had any. */
export function removeCopies({ host, transcript }: Pick<Owner, "host" | "transcript">): string[] {
  const copies = HOSTS[host].readableFolder(transcript);
  return copies ? removeOurs(copies, (name) => DOCUMENTS.includes(name)) : [];
}

/** Removes all that we wrote for a thread. Returns the folders that it was in. */
export function removeThread(thread: StoredThread): string[] {
  const copies = removeCopies(thread);
  removeOurs(backupFolder(thread.folder), (name) => OUR_FILES.backups.test(name));
  return [...removeOurs(thread.folder, (name) => OUR_FILES.thread.test(name)), ...copies];
}

/** A thread is untouched while neither we nor its host write for it. */
export function removeExpired(home: Home): void {
  const cutoff = Date.now() - home.settings("RETENTION_DAYS") * DAY_MS;
  const isOld = (path: string): boolean => !existsSync(path) || statSync(path).mtimeMs < cutoff;
  const unused = namesIn(home.root).filter((id) => isOld(join(home.root, id)));
  for (const thread of unused.flatMap((id) => storedThread(home, id))) {
    try {
      if (isOld(thread.transcript) && !othersAtWork(thread.folder, "lock")) removeThread(thread);
    } catch (error) {
      home.log(`${thread.id} has expired but could not be removed: ${messageOf(error)}`);
    }
  }
  sweep(home.root, (name) => OUR_FILES.root.test(name.replace(ENDING, "")));
}
