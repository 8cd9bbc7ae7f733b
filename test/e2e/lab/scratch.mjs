import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { networkInterfaces, tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { claudeBinary, codexBinary } from "./binaries.mjs";
import { removeWhenQuiet } from "./files.mjs";
import { NESTED_HEADER } from "./mock.mjs";
import { PATIENCE_MS } from "./wait.mjs";

/** Set for a host that was started from PATH, as a backend is. The lab starts its own by absolute path. */
export const NESTED_VARIABLE = "LAB_NESTED";

function requireLoopbackOnly() {
  const addresses = Object.values(networkInterfaces()).flat();
  if (process.platform === "linux" && addresses.some((address) => !address.internal)) {
    throw new Error("A network interface other than loopback is up. Run the tests with `npm test`.");
  }
}

function writeCommands(bin) {
  const shim = (name, binary, variable) => {
    const script = `#!/bin/sh\nexport ${variable}\nexec '${binary.replaceAll("'", "'\\''")}' "$@"\n`;
    writeFileSync(join(bin, name), script, { mode: 0o755 });
  };
  shim("claude", claudeBinary(), `ANTHROPIC_CUSTOM_HEADERS='${NESTED_HEADER}: 1'`);
  shim("codex", codexBinary(), `${NESTED_VARIABLE}=1`);
  symlinkSync(process.execPath, join(bin, "node"));
}

/**
 * Makes a home, a project and an environment that inherits nothing, and runs processes in them.
 * Set `LAB_KEEP=1` to leave the folders behind for inspection.
 */
export function createScratch() {
  requireLoopbackOnly();
  const root = realpathSync(mkdtempSync(join(tmpdir(), "lab-")));
  // A space and a non-ASCII letter, so that every test also tests quoting.
  const home = join(root, "my høme");
  const [project, tmp, bin] = ["project", "tmp", "bin"].map((name) => join(home, name));
  for (const folder of [project, tmp, bin]) mkdirSync(folder, { recursive: true });
  writeCommands(bin);

  const children = new Set();
  const cleanups = [];
  const env = {
    PATH: [bin, "/usr/bin", "/bin"].join(delimiter),
    HOME: home,
    TMPDIR: tmp,
    LANG: "C.UTF-8",
    SHELL: "/bin/bash",
    GIT_CONFIG_NOSYSTEM: "1",
  };

  /** Starts a process in the project. It is killed when the lab closes. */
  function start(command, args, options = {}) {
    const child = spawn(command, args, { cwd: project, ...options, env: { ...env, ...options.env } });
    child.stdin.on("error", () => {}); // It may exit without reading its input.
    children.add(child);
    for (const event of ["exit", "error"]) child.on(event, () => children.delete(child));
    return child;
  }

  /** Runs a process to its end, with `input` on stdin. Gives `{ code, stdout, stderr }`. */
  function run(command, args, { input = "", ...options } = {}) {
    const child = start(command, args, { timeout: PATIENCE_MS, ...options });
    const output = { stdout: "", stderr: "" };
    for (const name of Object.keys(output)) {
      child[name].setEncoding("utf8").on("data", (text) => {
        output[name] += text;
      });
    }
    child.stdin.end(input);
    return new Promise((resolve, reject) => {
      child.on("error", reject).on("close", (code) => resolve({ code, ...output }));
    });
  }

  /** Like `run`, but gives stdout and throws on failure. */
  async function mustRun(command, args, options) {
    const { code, stdout, stderr } = await run(command, args, options);
    if (code !== 0) throw new Error(`${command} ${args.join(" ")} exited with ${code}\n${stdout}${stderr}`);
    return stdout;
  }

  /** Ends all that the lab started and removes its folders. */
  async function close() {
    for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
    await Promise.all([...children].map((child) => new Promise((done) => child.on("exit", done).kill("SIGKILL"))));
    if (process.env.LAB_KEEP) console.error(`Kept ${root}`);
    else await removeWhenQuiet(root);
  }

  return { root, home, project, tmp, env, spawn: start, run, mustRun, onClose: (fn) => cleanups.push(fn), close };
}
