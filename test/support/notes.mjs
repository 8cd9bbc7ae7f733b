// Replies in the form of a state file, and a backend that gives them and records what it was sent.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { Sandbox } from "./sandbox.mjs";

const HEADINGS = {
  plan: "Active Plan",
  phase: "Current Phase",
  tasks: "TaskList Summary",
  decisions: "Session Decisions",
  constraints: "Constraints and Blockers",
  workers: "Worker Topology",
  skills: "Skills Invoked",
  files: "Editing Files",
  failures: "Failed Attempts",
  recovery: "Recovery Notes",
};

/** All ten headings. `sections` gives a bullet or a list of them, by the short names above. */
export function stateFile(sections = {}) {
  const bullets = (name) => [sections[name] ?? "None"].flat().map((text) => `- ${text}\n`);
  const body = Object.entries(HEADINGS).map(([name, heading]) => `\n## ${heading}\n${bullets(name).join("")}`);
  return `# Compact Prep State\n${body.join("")}`;
}

/** A sandbox that closes when the running test ends. */
export function openSandbox(env) {
  const sandbox = new Sandbox(env);
  onTestFinished(() => sandbox.close());
  return sandbox;
}

/** Sets a primary backend that prints the last `reply`. `inputs()` is what each call was sent. */
export function scriptedBackend(sandbox, first = {}) {
  const folder = join(sandbox.root, "backend");
  const calls = join(folder, "calls");
  mkdirSync(calls, { recursive: true });
  const command = 'cat > "$FAKE/calls/$(ls "$FAKE/calls" | wc -l | tr -d " ")"; cat "$FAKE/reply"';
  Object.assign(sandbox.env, { FAKE: folder, COMPACT_PLUS_PRIMARY_BACKEND: command });
  const backend = {
    folder,
    command,
    reply: (given) => writeFileSync(join(folder, "reply"), typeof given === "string" ? given : stateFile(given)),
    inputs: () => readdirSync(calls).map((_, index) => readFileSync(join(calls, String(index)), "utf8")),
    /** The process ids that a backend appended to "$FAKE/pids". */
    pids: () =>
      existsSync(join(folder, "pids")) ? readFileSync(join(folder, "pids"), "utf8").trim().split(/\s+/) : [],
  };
  backend.reply(first);
  return backend;
}

/** Puts a shell script first on the sandbox's PATH. */
export function fakeProgram(sandbox, name, script) {
  const bin = join(sandbox.root, "bin");
  mkdirSync(bin, { recursive: true });
  writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  sandbox.env.PATH = `${bin}:${sandbox.env.PATH}`;
}
