import { existsSync, readFileSync } from "node:fs";
import { decode } from "../transcript/lines.ts";

export function homeFolder(): string {
  // Loading node:os costs a routine hook more than all of its own work.
  return process.env.HOME ?? process.getBuiltinModule("node:os").homedir();
}

/** One of a host's own files, or nothing if it has none that we can read. */
export function readHostFile(path: string): string {
  try {
    return existsSync(path) ? decode(readFileSync(path)) : "";
  } catch {
    return "";
  }
}
