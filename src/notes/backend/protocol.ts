import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import * as v from "valibot";

/** The largest reply, in bytes. A backend that prints more is ended. */
export const MAX_REPLY_BYTES = 1024 * 1024;

/** What the worker sends to the supervisor, as one line of JSON. */
export const Job = v.object({
  launch: v.object({
    command: v.string(),
    args: v.array(v.string()),
    env: v.record(v.string(), v.optional(v.string())),
    input: v.string(),
    files: v.optional(v.record(v.string(), v.string())),
    shell: v.optional(v.union([v.string(), v.literal(true)])),
    cwd: v.optional(v.string()),
  }),
  /** A folder that does not exist yet. */
  scratch: v.string(),
  timeoutMs: v.optional(v.number()),
});
export type Job = v.InferOutput<typeof Job>;

const Outcome = v.variant("end", [
  // The status is an exit code, or the name of the signal that ended the process.
  v.object({
    end: v.literal("exit"),
    status: v.union([v.number(), v.string()]),
    stdout: v.string(),
    stderr: v.string(),
  }),
  v.object({ end: v.literal("deadline") }),
  v.object({ end: v.literal("overflow") }),
  v.object({ end: v.literal("error"), message: v.string() }),
]);
export type Outcome = v.InferOutput<typeof Outcome>;

/** What the supervisor answers, a line each: the backend's process id, then how it ended. */
export const Report = v.union([v.object({ pid: v.number() }), Outcome]);
export type Report = v.InferOutput<typeof Report>;

/** Ends the backend with all that it started, and removes its scratch folder. */
export function cleanUp(pid: number | undefined, scratch: string): void {
  if (pid !== undefined) killGroup(pid);
  rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
}

function killGroup(pid: number): void {
  try {
    if (process.platform === "win32") spawnSync("taskkill", ["/T", "/F", "/PID", String(pid)], { windowsHide: true });
    else process.kill(-pid, "SIGKILL");
  } catch {
    // The group has already ended.
  }
}
