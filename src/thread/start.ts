import { spawn } from "node:child_process";
import { claimFolder } from "../store/folder.ts";
import type { Thread } from "../store/home.ts";
import { announceJob } from "../store/jobs.ts";
import { messageOf } from "../text/errors.ts";
import { BUNDLE } from "../version.ts";
import { JOB_VARIABLE, type Job } from "./job.ts";

export function jobFor(thread: Thread, task: Pick<Job, "kind" | "promptId" | "model" | "hostPid">): Job {
  const { host, id, sessionId, transcript, cwd } = thread;
  return { host: host.name, id, sessionId, transcript, cwd, ...task };
}

/** Starts the detached worker and returns at once. With no stdio shared, neither host waits for it. */
export function startWorker(thread: Thread, task: Parameters<typeof jobFor>[1]): void {
  claimFolder(thread);
  const env = { ...process.env, [JOB_VARIABLE]: JSON.stringify(jobFor(thread, task)) };
  const worker = spawn(process.execPath, [BUNDLE, "worker"], {
    env,
    detached: true,
    stdio: "ignore",
    windowsHide: true,
  });
  worker.on("error", (error) => thread.log(`the worker did not start: ${error.message}`));
  worker.unref();
  if (worker.pid) announceJob(thread.folder, worker.pid);
}

/** Has a worker bring the state and the history up to date. Returns whether one could be started. */
export function refreshDocuments(thread: Thread, promptId?: string): boolean {
  try {
    startWorker(thread, { kind: "refresh", promptId });
    return true;
  } catch (error) {
    thread.log(`the state and the history were not written: ${messageOf(error)}`);
    return false;
  }
}
