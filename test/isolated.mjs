// Runs Node with the given arguments. On Linux it runs in a network namespace that has only loopback,
// so that no host under test can reach a real backend.
import { spawnSync } from "node:child_process";

/** The words that put a command in a fresh namespace. None where there is no way to. */
function isolation() {
  if (process.platform !== "linux") return [];

  const flags = process.getuid() === 0 ? "-n" : "-rn";
  const words = ["unshare", flags, "sh", "-c", 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', "sh"];
  const trial = spawnSync(words[0], [...words.slice(1), "true"], { encoding: "utf8" });
  if (trial.status === 0) return words;

  console.error(`Cannot make a network namespace: ${trial.error?.message ?? trial.stderr.trim()}`);
  console.error("Unit tests still run. The hosts are started only where loopback alone is up.");
  return [];
}

const [command, ...args] = [...isolation(), process.execPath, ...process.argv.slice(2)];
const { status, error } = spawnSync(command, args, { stdio: "inherit" });
if (error) throw error;
process.exitCode = status ?? 1;
