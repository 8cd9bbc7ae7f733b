// A scratch home in which the real bundle runs as a host would run it. No backend is set unless a test sets one.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { ClaudeTranscript, CodexTranscript } from "./transcripts.mjs";

export const HOSTS = ["claude", "codex"];
export const PLUGIN = fileURLToPath(new URL("../../plugin", import.meta.url));
export const BUNDLE = join(PLUGIN, "compact-plus.mjs");

export class Sandbox {
  /** `env` is laid over the clean environment of every process. */
  constructor(env = {}, name = "compact-plus é-") {
    this.root = realpathSync(mkdtempSync(join(tmpdir(), name)));
    this.project = join(this.root, "project");
    this.tmp = join(this.root, "tmp");
    for (const folder of [this.project, this.tmp]) mkdirSync(folder);
    const path = [dirname(process.execPath), "/usr/bin", "/bin"].join(":");
    const noModel = { COMPACT_PLUS_PRIMARY_BACKEND: "", COMPACT_PLUS_FALLBACK_BACKEND: "" };
    this.env = { PATH: path, HOME: this.root, TMPDIR: this.tmp, ...noModel, ...env };
  }

  store(host) {
    return join(this.root, `.${host}`, "compact-plus");
  }

  folder(transcript) {
    return join(this.store(transcript.host), transcript.id);
  }

  log(host) {
    const path = join(this.store(host), "compact-plus.log");
    return existsSync(path) ? readFileSync(path, "utf8") : "";
  }

  /** A new session, where its host would keep it. */
  transcript(host, { id = randomUUID(), meta } = {}) {
    if (host === "claude")
      return new ClaudeTranscript(join(this.root, ".claude/projects/project", `${id}.jsonl`), id, this.project);
    const path = join(this.root, ".codex/sessions/2027/01/02", `rollout-2027-01-02T10-00-00-${id}.jsonl`);
    return new CodexTranscript(path, id, this.project).start(meta);
  }

  /** Runs the bundle. The promise also has the `child`. */
  run(args, { input = "", env = {}, cwd = this.project } = {}) {
    const child = spawn(process.execPath, [BUNDLE, ...args], { cwd, env: { ...this.env, ...env } });
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"])
      child[name].setEncoding("utf8").on("data", (data) => (output[name] += data));
    child.stdin.on("error", () => {}).end(input);
    const ended = new Promise((resolve) => child.on("close", (status) => resolve({ status, ...output })));
    return Object.assign(ended, { child });
  }

  hookEnv(host) {
    return { CLAUDE_PLUGIN_ROOT: PLUGIN, ...(host === "codex" && { PLUGIN_ROOT: PLUGIN }) };
  }

  /** Runs a hook, such as "sessionstart state". Adds `context` and `notice`, which are "" when absent. */
  async hook(command, { host, id, path }, payload = {}, env = {}) {
    const input = JSON.stringify({ session_id: id, transcript_path: path, cwd: this.project, ...payload });
    const result = await this.run(command.split(" "), { input, env: { ...this.hookEnv(host), ...env } });
    const output = result.stdout ? JSON.parse(result.stdout) : {};
    return {
      ...result,
      context: output.hookSpecificOutput?.additionalContext ?? "",
      notice: output.systemMessage ?? "",
    };
  }

  /** Both SessionStart handlers at once. What they inject is recorded, as a host would record it. */
  async start(transcript, source, { payload = {}, env = {}, beforeRecording = () => {} } = {}) {
    const run = (part) => this.hook(`sessionstart ${part}`, transcript, { source, ...payload }, env);
    const [record, state] = await Promise.all([run("record"), run("state")]);
    beforeRecording();
    for (const { context } of [record, state]) if (context) transcript.injected(context);
    return {
      record: record.context,
      state: state.context,
      text: `${record.context}\n${state.context}`,
      notice: state.notice,
    };
  }

  /** A whole compaction in the host's own order. Gives { record, state, text, notice }. */
  async compact(transcript, { payload = {}, env = {}, summary } = {}) {
    const boundary = () => transcript.boundary(summary);
    await this.hook("precompact", transcript, payload, env);
    if (transcript.host === "codex") {
      boundary();
      await this.hook("postcompact", transcript, payload, env);
      return this.start(transcript, "compact", { payload, env });
    }
    const briefing = await this.start(transcript, "compact", { payload, env, beforeRecording: boundary });
    await this.hook("postcompact", transcript, payload, env);
    return briefing;
  }

  /** Waits until no worker is at work in either store. */
  async settled() {
    const names = (folder) => (existsSync(folder) ? readdirSync(folder, { recursive: true }) : []);
    const busy = () =>
      HOSTS.flatMap((host) => names(this.store(host))).some((name) => isRunning(/(?:job|lock)-(\d+)$/.exec(name)?.[1]));
    for (let tries = 0; tries < 3000; tries++) {
      try {
        if (!busy()) return;
      } catch {
        // A folder went away while it was listed, or a test made the store unusable.
        if (tries > 20) return;
      }
      await pause(10);
    }
    throw new Error("a worker is still running");
  }

  async close() {
    await this.settled();
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** A zombie has ended, though it can still be signalled. */
export function isRunning(pid) {
  try {
    process.kill(Number(pid), 0);
    return !existsSync("/proc/self") || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
