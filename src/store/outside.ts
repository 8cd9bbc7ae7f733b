import { closeSync, constants, lstatSync, mkdirSync, openSync, readFileSync, type Stats, writeSync } from "node:fs";
import { dirname, join } from "node:path";
import { removeFile } from "./files.ts";
import type { Thread } from "./home.ts";

/** The files that outside scripts share with us. TMPDIR may be open to all users, so only our user's own count. */

const MAX_BYTES = 4096;

function pathOf(thread: Thread, kind: "compact-warn" | "compact-warned" | "active-plan"): string {
  const { TMPDIR, TEMP } = process.env;
  return join(TMPDIR || (process.platform === "win32" && TEMP) || "/tmp", `${thread.host.name}-${kind}`, thread.id);
}

function ownEntry(path: string): Stats | undefined {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats?.uid === (process.getuid?.() ?? stats?.uid) ? stats : undefined;
}

const inOwnFolder = (path: string): boolean => ownEntry(dirname(path))?.isDirectory() === true;

function readOwn(path: string): string | undefined {
  const stats = inOwnFolder(path) ? ownEntry(path) : undefined;
  return stats?.isFile() && stats.size <= MAX_BYTES ? readFileSync(path, "utf8").trim() : undefined;
}

export function outsidePlan(thread: Thread): string | undefined {
  return readOwn(pathOf(thread, "active-plan"))?.split(/\r?\n/)[0] || undefined;
}

/** The percentage that a script asked us to warn of. Asking uses it up. */
export function takeOutsideWarning(thread: Thread): number | undefined {
  const path = pathOf(thread, "compact-warn");
  const text = readOwn(path);
  if (text === undefined) return undefined;
  removeFile(path);
  const percent = Number.parseFloat(text);
  return percent >= 0 && percent <= 100 ? percent : undefined;
}

/** Tells a script that it need not ask again. Kept only where there is a sign of such a script. */
export function startCooldown(thread: Thread): void {
  const path = pathOf(thread, "compact-warned");
  if (!lstatSync(dirname(path), { throwIfNoEntry: false }) && inOwnFolder(pathOf(thread, "compact-warn"))) {
    mkdirSync(dirname(path), { mode: 0o700 });
  }
  if (!inOwnFolder(path) || lstatSync(path, { throwIfNoEntry: false })) return;
  const fd = openSync(path, constants.O_WRONLY | constants.O_CREAT | constants.O_EXCL, 0o600);
  writeSync(fd, `${Math.floor(Date.now() / 1000)}\n`);
  closeSync(fd);
}

/** A request from before the compaction is out of date too. */
export function endCooldown(thread: Thread): void {
  for (const path of [pathOf(thread, "compact-warned"), pathOf(thread, "compact-warn")]) {
    if (readOwn(path) !== undefined) removeFile(path);
  }
}
