import { spawn } from "node:child_process";
import { once } from "node:events";
import { parse } from "node:path";
import { createInterface } from "node:readline";
import * as v from "valibot";
import { cleanUp, type Job, type Outcome, Report } from "./protocol.ts";

const ReportLine = v.pipe(v.string(), v.parseJson(), Report);

/** Runs a job under a supervisor, and resolves once the backend has been ended and its scratch folder removed. */
export async function runSupervised(job: Job): Promise<Outcome> {
  // Detached, so that it survives a signal to the worker's whole group.
  const supervisor = spawn(process.execPath, [...process.argv.slice(1, 2), "supervise"], {
    cwd: parse(process.execPath).root,
    detached: true,
    stdio: ["pipe", "pipe", "ignore"],
    windowsHide: true,
  });
  let pid: number | undefined;
  let outcome: Outcome | undefined;
  createInterface({ input: supervisor.stdout }).on("line", (line) => {
    const report = v.safeParse(ReportLine, line);
    if (!report.success) return;
    if ("pid" in report.output) pid = report.output.pid;
    else outcome = report.output;
  });
  // The pipe stays open: its closing tells the supervisor that we are gone. A failed write shows as a missing outcome.
  supervisor.stdin.on("error", () => {}).write(`${JSON.stringify(job)}\n`);
  await once(supervisor, "close");
  if (outcome) return outcome;
  cleanUp(pid, job.scratch);
  return { end: "error", message: "its supervisor ended early" };
}
