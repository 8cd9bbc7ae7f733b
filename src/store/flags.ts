import { accessSync, constants, existsSync, statfsSync } from "node:fs";
import { join } from "node:path";
import { PARTS, type Part } from "../ledger/delivery.ts";
import { codeOf } from "../text/errors.ts";
import { createOnce, removeFile } from "./files.ts";
import { claimFolder } from "./folder.ts";
import type { Thread } from "./home.ts";

/**
 * The transcript decides what is owed. These empty files only spare the routine hooks a look at it, and stop two hooks
 * that run at once from both speaking.
 */
type Flag = "expected" | "warned" | `sent-${Part}`;

const pathOf = (thread: Thread, flag: Flag): string => join(thread.folder, flag);

export const hasFlag = (thread: Thread, flag: Flag): boolean => existsSync(pathOf(thread, flag));

export function clearFlag(thread: Thread, flag: Flag): void {
  removeFile(pathOf(thread, flag));
}

/** False if it was set already. With an unusable store everyone gets true, and the transcript alone decides. */
export function claimFlag(thread: Thread, flag: Flag): boolean {
  try {
    claimFolder(thread);
    return createOnce(pathOf(thread, flag));
  } catch {
    return true;
  }
}

/** A briefing may soon be owed. */
export function expectBriefing(thread: Thread): void {
  for (const part of PARTS) clearFlag(thread, `sent-${part}`);
  claimFlag(thread, "expected");
}

export function unsentParts(thread: Thread): Part[] {
  return hasFlag(thread, "expected") ? PARTS.filter((part) => !hasFlag(thread, `sent-${part}`)) : [];
}

/** Whether the thread's flags could be missing only because they could not be written. */
export function flagsUnreliable(thread: Thread): boolean {
  for (const path of [thread.folder, thread.root, join(thread.root, "..")]) {
    try {
      accessSync(path, constants.W_OK | constants.X_OK);
      const { blocks, bavail } = statfsSync(path);
      return blocks > 0 && bavail === 0;
    } catch (error) {
      if (codeOf(error) !== "ENOENT") return true;
    }
  }
  return true;
}
