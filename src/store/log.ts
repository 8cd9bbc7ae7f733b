import { appendFileSync, readFileSync, renameSync, statSync, writeSync } from "node:fs";
import { join } from "node:path";
import { clean } from "../text/clean.ts";
import { messageOf } from "../text/errors.ts";
import { oneLine, shorten } from "../text/shorten.ts";
import { FILE_MODE, makeFolder, writeAtomic } from "./files.ts";

const MAX_LOG_BYTES = 512 * 1024;

export const logPath = (root: string): string => join(root, "compact-plus.log");
const logPaths = (root: string): string[] => [`${logPath(root)}.old`, logPath(root)];

export function appendLog(root: string, message: string): void {
  const line = `${new Date().toISOString()} ${shorten(oneLine(clean(message)), 600)}\n`;
  const [old, path] = logPaths(root) as [string, string];
  try {
    makeFolder(root);
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_LOG_BYTES) renameSync(path, old);
    appendFileSync(path, line, { mode: FILE_MODE });
  } catch (error) {
    // The hosts keep a hook's stderr in their own debug logs.
    writeSync(2, `compact-plus: ${line}compact-plus: the log cannot be written: ${messageOf(error)}\n`);
  }
}

function linesOf(path: string): string[] {
  return statSync(path, { throwIfNoEntry: false }) ? readFileSync(path, "utf8").split("\n").filter(Boolean) : [];
}

/** Oldest first. */
export function readLog(root: string): string[] {
  return logPaths(root).flatMap(linesOf);
}

export function removeFromLog(root: string, id: string): void {
  for (const path of logPaths(root)) {
    const lines = linesOf(path);
    const kept = lines.filter((line) => !line.split(/[^\w-]+/).includes(id));
    if (kept.length < lines.length) writeAtomic(path, kept.map((line) => `${line}\n`).join(""));
  }
}
