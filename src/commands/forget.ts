import { existsSync } from "node:fs";
import { createInterface } from "node:readline/promises";
import { backupFolder, statePath } from "../store/documents.ts";
import { withLock } from "../store/jobs.ts";
import { removeFromLog } from "../store/log.ts";
import { removeCopies, removeThread, storedThreads } from "../store/retention.ts";
import { chooseThread } from "./choose.ts";
import { print, printJson } from "./output.ts";

/** A worker that is still running would write the session's files again. */
const WORKER_WAIT_SECONDS = 200;

async function confirms(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${question} [y/N] `).catch(() => "");
  terminal.close();
  return /^y(?:es)?$/i.test(answer.trim());
}

export async function forget(name: string | undefined, { json }: { json?: boolean }): Promise<void> {
  const thread = await chooseThread(name);
  if (name === undefined && process.stdin.isTTY && !(await confirms("Remove its notes and backups for good?")))
    throw new Error("nothing was removed");
  const held = storedThreads(thread).filter(
    ({ id, sessionId, transcript }) => id === thread.id || sessionId === thread.id || transcript === thread.transcript,
  );
  const removed: string[] = [];
  for (const stored of held)
    removed.push(...(await withLock(stored.folder, WORKER_WAIT_SECONDS, async () => removeThread(stored))));
  removed.push(...removeCopies({ host: thread.host.name, transcript: thread.transcript }));
  for (const id of new Set([thread.id, ...held.map((stored) => stored.id)])) removeFromLog(thread.root, id);

  // Only its `thread.json` shows that a folder is ours to empty.
  if (existsSync(statePath(thread.folder)) || existsSync(backupFolder(thread.folder)))
    if (!held.some(({ folder }) => folder === thread.folder))
      throw new Error(`${thread.folder} was left, since its thread.json cannot be read; delete the folder yourself`);

  if (json) printJson({ id: thread.id, removed });
  else if (removed.length === 0) print(`Nothing was held on session ${thread.id}.`);
  else print(`${removed.map((folder) => `Removed ${folder}\n`).join("")}The host's own transcript is untouched.`);
}
