// Times whole processes, and runs any plugin's hooks from its hooks files as a host would.
import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { random, shuffled } from "./random.mjs";

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** Runs a command line through the shell, as hosts do. Gives its milliseconds and its output. */
export function timed(command, { env, cwd, input = "" }) {
  return new Promise((resolve, reject) => {
    const started = performance.now();
    const child = spawn("/bin/bash", ["-c", command], { env, cwd });
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"])
      child[name].setEncoding("utf8").on("data", (data) => (output[name] += data));
    child.stdin.on("error", () => {}).end(input);
    child.on("close", (status) => {
      if (status === 0) resolve({ ms: performance.now() - started, ...output });
      else reject(new Error(`${command} exited with ${status}: ${output.stderr}`));
    });
  });
}

/** The median of each measurement, taken in shuffled rounds so that drift in the machine's speed hits all alike. */
export async function alternate(measurements, rounds) {
  const next = random(1);
  const samples = Object.fromEntries(Object.keys(measurements).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, measure] of shuffled(Object.entries(measurements), next))
      samples[name].push((await measure()).ms);
  }
  return Object.fromEntries(Object.entries(samples).map(([name, values]) => [name, median(values)]));
}

function commandsOf(plugin, host, event, source) {
  const files = ["hooks.json", `${host}.json`].map((name) => join(plugin, "hooks", name)).filter(existsSync);
  const groups = files.flatMap((file) => JSON.parse(readFileSync(file, "utf8")).hooks[event] ?? []);
  const matching = groups.filter(({ matcher }) => !matcher || !source || new RegExp(matcher).test(source));
  return matching.flatMap(({ hooks }) => hooks.map(({ command }) => command));
}

export const handles = (plugin, host, event) => commandsOf(plugin, host, event).length > 0;

/** Fires one event. Its handlers run in parallel, and the host waits for the slowest. */
export async function fire(plugin, sandbox, { host, id, path }, event, payload = {}, env = {}) {
  const options = {
    cwd: sandbox.project,
    env: { ...sandbox.env, CLAUDE_PLUGIN_ROOT: plugin, ...(host === "codex" && { PLUGIN_ROOT: plugin }), ...env },
    input: JSON.stringify({
      session_id: id,
      transcript_path: path,
      cwd: sandbox.project,
      hook_event_name: event,
      ...payload,
    }),
  };
  const started = performance.now();
  const runs = await Promise.all(
    commandsOf(plugin, host, event, payload.source).map((command) => timed(command, options)),
  );
  const contexts = runs.flatMap(
    ({ stdout }) => (stdout.startsWith("{") && JSON.parse(stdout).hookSpecificOutput?.additionalContext) || [],
  );
  return { ms: performance.now() - started, contexts };
}
