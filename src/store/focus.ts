import { join } from "node:path";
import { readHostFile } from "../hosts/files.ts";
import { messageOf } from "../text/errors.ts";
import { removeFile, writeAtomic } from "./files.ts";
import type { Thread } from "./home.ts";

const focusPath = (thread: Thread): string => join(thread.folder, "focus.txt");

/** The text of `/compact <text>`, which only PreCompact is told. It must be redacted already. */
export function writeFocus(thread: Thread, focus: string): void {
  try {
    // First, so that a failed write does not leave an earlier compaction's text in force.
    removeFile(focusPath(thread));
    if (focus) writeAtomic(focusPath(thread), focus);
  } catch (error) {
    thread.log(`the text of /compact could not be kept: ${messageOf(error)}`);
  }
}

export const readFocus = (thread: Thread): string => readHostFile(focusPath(thread));
