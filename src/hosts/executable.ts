import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";

/** Windows starts only real executables without a shell, so npm's `.cmd` shims do not count. */
export const EXECUTABLE_SUFFIX = process.platform === "win32" ? ".exe" : "";

/** Relative entries are left out, since they would let a project supply the program. */
export function pathFolders(env: NodeJS.ProcessEnv): string[] {
  return (env.PATH ?? env.Path ?? "").split(delimiter).filter(isAbsolute);
}

/** The program on PATH, else the first of `locations` that can be run. */
export function findExecutable(name: string, env: NodeJS.ProcessEnv, locations: string[]): string | undefined {
  const onPath = pathFolders(env).map((folder) => join(folder, name + EXECUTABLE_SUFFIX));
  return [...onPath, ...locations].find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
