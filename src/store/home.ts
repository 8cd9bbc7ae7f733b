import { join, resolve } from "node:path";
import { homeFolder } from "../hosts/files.ts";
import type { Host } from "../hosts/host.ts";
import { type Settings, settingsFrom, variableOf } from "../settings.ts";
import { usePattern } from "../text/user-pattern.ts";

/** A host's store, with the settings that apply to it. */
export interface Home {
  host: Host;
  root: string;
  env: NodeJS.ProcessEnv;
  settings: Settings;
  /** For failures. Written just after the caller's current step, and never throws. */
  log(message: string): void;
  debug(message: string): void;
}

export function storeRoot(host: Host, env: NodeJS.ProcessEnv): string {
  const chosen = env[variableOf("HOME")]?.trim().replace(/^~(?=$|[\\/])/, homeFolder);
  // A hook's working folder follows the agent, so a relative path must not depend on it.
  return resolve(host.configDir(), chosen || "compact-plus");
}

/** Outside a hook, the host has not put its configured variables into the environment, so `readFiles` does. */
export function openHome(host: Host, readFiles: boolean): Home {
  const env = readFiles ? { ...host.configuredEnv(), ...process.env } : process.env;
  const log = (message: string): void => void import("./log.ts").then(({ appendLog }) => appendLog(root, message));
  const settings = settingsFrom(env, (variable) => log(`${variable} has a bad value; its default is used`));
  const root = storeRoot(host, env);
  usePattern(settings("REDACT"));
  return { host, root, env, settings, log, debug: (message) => void (settings("DEBUG") && log(`debug: ${message}`)) };
}

/** No dots or separators: an id can neither leave the store nor be taken for one of the store's own files. */
export const THREAD_ID = /^\w[\w-]{0,127}$/;

export interface Thread extends Home {
  id: string;
  /** The session that it belongs to: its own id, or its root's if it is a subagent. */
  sessionId: string;
  transcript: string;
  folder: string;
  /** The agent's working folder, where a hook was told of it. */
  cwd: string | undefined;
}

export function openThread(home: Home, about: Pick<Thread, "id" | "sessionId" | "transcript" | "cwd">): Thread {
  if (!THREAD_ID.test(about.id)) throw new Error("the session's id has characters that no id has");
  return { ...home, ...about, folder: join(home.root, about.id), log: (message) => home.log(`${about.id} ${message}`) };
}

export const isSubagent = (thread: Thread): boolean => thread.id !== thread.sessionId;
