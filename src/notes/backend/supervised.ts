import { type ChildProcessByStdio, spawn } from "node:child_process";
import { once } from "node:events";
import { parse } from "node:path";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import * as v from "valibot";
import { cleanUp, type Job, type Outcome, Report } from "./protocol.ts";

const ReportLine = v.pipe(v.string(), v.parseJson(), Report);

interface Supervisor {
  child: ChildProcessByStdio<Writable, Readable, null>;
  closed: Promise<unknown>;
}

let spare: Supervisor | undefined;

function startSupervisor(): Supervisor {
  // Detached, so that it survives a signal to the worker's whole group.
  const child = spawn(process.execPath, [...process.argv.slice(1, 2), "supervise"], {
    cwd: parse(process.execPath).root,
    detached: true,
    stdio: ["pipe", "pipe", "ignore"],
    windowsHide: true,
  });
  // A failed start or write shows as a missing outcome.
  child.stdin?.on("error", () => {});
  return { child, closed: once(child, "close").catch(() => {}) };
}

/** Has the first supervisor start up while `work` gets its job ready, and ends it if no job comes. */
export async function withSpareSupervisor<T>(work: () => Promise<T>): Promise<T> {
  try {
    spare = startSupervisor();
  } catch {
    // The job will try again, and report why it cannot.
  }
  try {
    return await work();
  } finally {
    spare?.child.stdin?.destroy();
    spare = undefined;
  }
}

/** Runs a job under a supervisor, and resolves once the backend has been ended and its scratch folder removed. */
export async function runSupervised(job: Job): Promise<Outcome> {
  const { child: supervisor, closed } = spare ?? startSupervisor();
  spare = undefined;
  let pid: number | undefined;
  let outcome: Outcome | undefined;
  createInterface({ input: supervisor.stdout }).on("line", (line) => {
    const report = v.safeParse(ReportLine, line);
    if (!report.success) return;
    if ("pid" in report.output) pid = report.output.pid;
    else outcome = report.output;
  });
  // The pipe stays open: its closing tells the supervisor that we are gone.
  supervisor.stdin.write(`${JSON.stringify(job)}\n`);
  await closed;
  if (outcome) return outcome;
  cleanUp(pid, job.scratch);
  return { end: "error", message: "its supervisor ended early" };
}
