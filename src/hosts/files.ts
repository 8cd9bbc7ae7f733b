import { existsSync, readFileSync } from "node:fs";
import { decode } from "../transcript/lines.ts";

export function homeFolder(): string {
  // Loading node:os costs a routine hook more than all of its own work.
  return process.env.HOME ?? process.getBuiltinModule("node:os").homedir();
}

/** One of a host's own files, or nothing if it has none that we can read. */
export function readHostFile(path: string): string {
  try {
    return existsSync(path) ? decode(readFileSync(path)) : "";
  } catch {
    return "";
  }
}

/** A host's command line, where the system shows it. No hook is told of the host's flags. */
export function hostArguments(pid: number): string[] {
  return pid ? readHostFile(`/proc/${pid}/cmdline`).split("\0") : [];
}

/** The values that a flag is given, by any of its names, last first since that one wins. */
export function flagValues(args: readonly string[], ...names: string[]): string[] {
  const values = args.flatMap((arg, index) => {
    if (names.includes(args[index - 1] ?? "")) return [arg];
    return names.filter((name) => arg.startsWith(`${name}=`)).map((name) => arg.slice(name.length + 1));
  });
  return values.reverse();
}
