import { type ChildProcess, spawn } from "node:child_process";
import { mkdirSync, openSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import * as v from "valibot";
import { cleanUp, Job, MAX_REPLY_BYTES, type Outcome, type Report } from "./protocol.ts";

/** Codex echoes its whole prompt to stderr, so that stream gets more room. */
const OUTPUT_LIMITS = { stdout: MAX_REPLY_BYTES, stderr: 16 * MAX_REPLY_BYTES };
const WATCH_INTERVAL_MS = 20;
const STOP_SIGNALS = ["SIGTERM", "SIGINT", "SIGHUP"];

/**
 * Runs the one job that arrives on stdin. A killed worker cannot end its backend, but its end closes this pipe, so a
 * process of its own can.
 */
export function supervise(): void {
  const lines = createInterface({ input: process.stdin });
  const stop = new AbortController();
  lines.once("close", () => stop.abort());
  for (const signal of STOP_SIGNALS) process.on(signal, () => stop.abort());
  process.stdout.on("error", () => stop.abort());

  lines.once("line", async (line) => {
    report(
      await runJob(line, stop.signal).catch((error: Error): Outcome => ({ end: "error", message: error.message })),
    );
    process.stdin.destroy();
  });
}

async function runJob(line: string, stop: AbortSignal): Promise<Outcome> {
  const job = v.parse(Job, JSON.parse(line));
  let child: ChildProcess | undefined;
  mkdirSync(job.scratch, { mode: 0o700 });
  try {
    child = start(job);
    if (child.pid !== undefined) report({ pid: child.pid });
    return await watch(child, job, stop);
  } finally {
    cleanUp(child?.pid, job.scratch);
  }
}

/**
 * The streams are files. Node's pipes are sockets, on which a script's `/dev/stdin` or `/dev/stderr` fails, and a pipe
 * stays open for as long as any of the backend's children holds it.
 */
function start({ launch, scratch }: Job): ChildProcess {
  const empty = join(scratch, "empty");
  mkdirSync(empty);
  for (const [name, content] of Object.entries({ ...launch.files, stdin: launch.input, stdout: "", stderr: "" })) {
    writeFileSync(join(scratch, name), content, { mode: 0o600 });
  }
  const open = (name: string, flags: string): number => openSync(join(scratch, name), flags);
  return spawn(launch.command, launch.args, {
    cwd: launch.cwd ?? empty,
    env: launch.env,
    shell: launch.shell ?? false,
    stdio: [open("stdin", "r"), open("stdout", "a"), open("stderr", "a")],
    // A group of its own. On Windows this would open a console instead.
    detached: process.platform !== "win32",
    windowsHide: true,
  });
}

async function watch(child: ChildProcess, { scratch, timeoutMs = Infinity }: Job, stop: AbortSignal): Promise<Outcome> {
  const deadline = performance.now() + timeoutMs;
  const overflows = (): boolean =>
    Object.entries(OUTPUT_LIMITS).some(([name, limit]) => statSync(join(scratch, name)).size > limit);
  const read = (name: string): string => readFileSync(join(scratch, name), "utf8");
  let status: number | string | undefined;
  let failure: Error | undefined;
  child.once("error", (error) => (failure = error));
  child.once("exit", (code, signal) => (status = code ?? String(signal)));
  const exited = new Promise((resolve) => child.once("exit", resolve));

  while (!stop.aborted) {
    await Promise.race([exited, sleep(WATCH_INTERVAL_MS, undefined, { ref: false })]);
    if (failure) throw failure;
    if (overflows()) return { end: "overflow" };
    if (status !== undefined) return { end: "exit", status, stdout: read("stdout"), stderr: read("stderr") };
    if (performance.now() >= deadline) return { end: "deadline" };
  }
  throw new Error("it was stopped");
}

function report(message: Report): void {
  process.stdout.write(`${JSON.stringify(message)}\n`);
}
