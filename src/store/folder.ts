import { existsSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { HOST_NAMES } from "../transcript/event.ts";
import { makeFolder } from "./files.ts";
import type { Home, Thread } from "./home.ts";
import { readStored, requireOwnFormat, writeStored } from "./stored.ts";

/** Says that a folder is ours, and whose it is. Nothing is ever removed from a folder without one. */
const Owner = v.object({ host: v.picklist(HOST_NAMES), sessionId: v.string(), transcript: v.string() });
export type Owner = v.InferOutput<typeof Owner>;

const ownerPath = (folder: string): string => join(folder, "thread.json");

export function readOwner(home: Home, folder: string): Owner | undefined {
  return readStored(home, ownerPath(folder), Owner);
}

export function writeOwner({ folder, host, sessionId, transcript }: Thread): void {
  writeStored(ownerPath(folder), { host: host.name, sessionId, transcript } satisfies Owner);
}

/** Makes the thread's folder if need be. Throws if it cannot be used. */
export function claimFolder(thread: Thread): void {
  requireOwnFormat(ownerPath(thread.folder));
  if (existsSync(ownerPath(thread.folder))) return;
  makeFolder(thread.folder);
  writeOwner(thread);
}
