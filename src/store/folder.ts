import { existsSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { HOST_NAMES } from "../transcript/event.ts";
import { makeFolder } from "./files.ts";
import type { Thread } from "./home.ts";
import { FORMAT, peekStored, readStored, requireOwnFormat, writeStored } from "./stored.ts";

/** Says that a folder is ours, and whose it is. Nothing is ever removed from a folder without one. */
const Owner = v.object({ host: v.picklist(HOST_NAMES), sessionId: v.string(), transcript: v.string() });
export type Owner = v.InferOutput<typeof Owner>;

const ownerPath = (folder: string): string => join(folder, "thread.json");

/** The folder may be someone else's, so a file that we cannot read is not set aside here. */
export function readOwner(folder: string): Owner | undefined {
  try {
    const { format, data } = peekStored(ownerPath(folder));
    return format === FORMAT ? v.parse(Owner, data) : undefined;
  } catch {
    return undefined;
  }
}

/** Brings the file up to date, since a host may move a transcript. */
export function writeOwner(thread: Thread): void {
  const { folder, host, sessionId, transcript } = thread;
  const owner: Owner = { host: host.name, sessionId, transcript };
  if (JSON.stringify(readStored(thread, ownerPath(folder), Owner)) !== JSON.stringify(owner))
    writeStored(ownerPath(folder), owner);
}

/** Makes the thread's folder if need be. Throws if it cannot be used. */
export function claimFolder(thread: Thread): void {
  requireOwnFormat(ownerPath(thread.folder));
  if (existsSync(ownerPath(thread.folder))) return;
  makeFolder(thread.folder);
  writeOwner(thread);
}
