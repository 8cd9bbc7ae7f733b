import { existsSync, lstatSync, mkdirSync, type Stats, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf } from "../text/errors.ts";
import { withFile } from "../transcript/bytes.ts";
import { decode } from "../transcript/lines.ts";
import { FILE_MODE, removeFile } from "./files.ts";
import type { Thread } from "./home.ts";

/** The files that outside scripts share with us. TMPDIR may be open to all users, so only our user's own count. */

const MAX_BYTES = 4096;

function pathOf(thread: Thread, kind: "compact-warn" | "compact-warned" | "active-plan"): string {
  const { TMPDIR, TEMP } = process.env;
  return join(TMPDIR || (process.platform === "win32" && TEMP) || "/tmp", `${thread.host.name}-${kind}`, thread.id);
}

function ownEntry(path: string): Stats | undefined {
  const stats = existsSync(path) ? lstatSync(path) : undefined;
  return stats?.uid === (process.getuid?.() ?? stats?.uid) ? stats : undefined;
}

const inOwnFolder = (path: string): boolean => ownEntry(dirname(path))?.isDirectory() === true;

function readOwn(path: string): string | undefined {
  try {
    const stats = inOwnFolder(path) ? ownEntry(path) : undefined;
    if (!stats?.isFile() || stats.size > MAX_BYTES) return undefined;
    // The inode shows that it was not swapped for another since it was checked.
    return withFile(path, (file) =>
      file.inode === stats.ino ? decode(file.read(Buffer.allocUnsafe(MAX_BYTES), 0)).trim() : undefined,
    );
  } catch {
    // It went away or is closed to us. Either way no script is telling us anything.
    return undefined;
  }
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
  try {
    if (!existsSync(dirname(path)) && inOwnFolder(pathOf(thread, "compact-warn")))
      mkdirSync(dirname(path), { mode: 0o700 });
    if (!inOwnFolder(path) || lstatSync(path, { throwIfNoEntry: false })) return;
    writeFileSync(path, `${Math.floor(Date.now() / 1000)}\n`, { mode: FILE_MODE, flag: "wx" });
  } catch (error) {
    thread.log(`could not write ${path}: ${messageOf(error)}`);
  }
}

/** A request from before the compaction is out of date too. */
export function endCooldown(thread: Thread): void {
  for (const path of [pathOf(thread, "compact-warned"), pathOf(thread, "compact-warn")]) {
    if (readOwn(path) !== undefined) removeFile(path);
  }
}
