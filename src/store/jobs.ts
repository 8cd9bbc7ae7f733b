import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { readHostFile } from "../hosts/files.ts";
import { createOnce, readableNamesIn, removeFile } from "./files.ts";

/** A file named for a process counts only while that process lives, so a killed one leaves nothing stale. */
const OWNED_FILE = /(?:^(job|lock)-|\.)([1-9]\d*)(?:\.tmp)?$/;
const POLL_MS = 5;
/** Linux counts a process's start in hundredths of a second since boot. */
const TICKS_PER_SECOND = 100;

const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

function ownerLives(pid: number, path: string): boolean {
  try {
    process.kill(pid, 0);
  } catch {
    // Another user's process is not ours either: its pid was reused.
    return false;
  }
  // Where the system tells, neither a zombie counts nor a process that is younger than the file.
  const stat = readHostFile(`/proc/${pid}/stat`);
  if (!stat) return true;
  const status = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const age = Number.parseFloat(readHostFile("/proc/uptime")) - Number(status[19]) / TICKS_PER_SECOND;
  // A file that has just gone may be made again at any moment, and must not be swept then.
  const fileAge = (Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now())) / 1000;
  return status[0] !== "Z" && !(age >= 0 && fileAge > age + 5);
}

function ownedFiles(folder: string): { path: string; kind: string; pid: number }[] {
  return readableNamesIn(folder).flatMap((name) => {
    const [, kind = name.endsWith(".tmp") ? "draft" : "", pid] = OWNED_FILE.exec(name) ?? [];
    return kind && pid ? [{ path: join(folder, name), kind, pid: Number(pid) }] : [];
  });
}

export function othersAtWork(folder: string, kind: "job" | "lock"): boolean {
  return ownedFiles(folder).some(
    (file) => file.kind === kind && file.pid !== process.pid && ownerLives(file.pid, file.path),
  );
}

/** Removes the jobs, locks and drafts of dead processes. */
export function sweep(folder: string, isOurs: (name: string) => boolean = () => true): void {
  for (const { path, pid } of ownedFiles(folder))
    if (isOurs(basename(path)) && !ownerLives(pid, path)) removeFile(path);
}

/** Written by the hook that starts a worker, so that no later hook can run before it exists. */
export function announceJob(folder: string, pid: number): void {
  createOnce(join(folder, `job-${pid}`));
}

export function finishJob(folder: string): void {
  removeFile(join(folder, `job-${process.pid}`));
}

/** Returns false if a worker was still at work when the time ran out. `enough` ends the wait sooner. */
export async function waitForJobs(
  folders: readonly string[],
  seconds: number,
  enough = (): boolean => false,
): Promise<boolean> {
  const deadline = Date.now() + seconds * 1000;
  while (!enough() && folders.some((folder) => othersAtWork(folder, "job"))) {
    if (Date.now() >= deadline) return false;
    await pause(POLL_MS);
  }
  return true;
}

/**
 * Runs `work` as the folder's only writer. Each process announces itself and then looks for others, so there is no
 * shared lock file that two could both take over from a dead holder.
 */
export async function withLock<T>(folder: string, seconds: number, work: () => Promise<T>): Promise<T> {
  const own = join(folder, `lock-${process.pid}`);
  const deadline = Date.now() + seconds * 1000;
  try {
    for (;;) {
      createOnce(own);
      if (!othersAtWork(folder, "lock")) break;
      removeFile(own);
      if (Date.now() >= deadline) throw new Error("another worker still holds this thread");
      await pause(POLL_MS + Math.random() * 10 * POLL_MS);
    }
    sweep(folder);
    return await work();
  } finally {
    removeFile(own);
  }
}
