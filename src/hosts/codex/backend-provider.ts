import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { BackendError, type ThreadOrigin } from "../backend.ts";
import { hostArguments } from "../files.ts";
import { configDir } from "./config.ts";

/** Settings that move the built-in provider, which has no table of its own. */
const OPENAI_ENDPOINT = /\b(openai|chatgpt)_base_url["']?\s*=/;

/** With these, the host never read the config.toml that the nested call reads. */
const OTHER_CONFIG = /\s--ignore-user-config\b/;

const FIX =
  "Define the provider in config.toml under a name of its own, or set COMPACT_PLUS_PRIMARY_BACKEND to a command.";

/**
 * The thread's provider, once it is sure to mean the same endpoint in the nested call. A rollout records only the
 * provider's name, and a profile or a flag can point that name elsewhere.
 */
export function threadProvider({ provider, pid }: ThreadOrigin, env: NodeJS.ProcessEnv): string {
  if (!provider) throw new BackendError({ reason: "the thread's provider is not known", fix: FIX });
  // Nothing tells which profile a thread uses, so any of them counts.
  const home = configDir(env);
  const profile = globSync("*.config.toml", { cwd: home }).find((name) =>
    redefines(readFileSync(join(home, name), "utf8").replace(/^\s*#.*/gm, ""), provider),
  );
  if (profile) throw new BackendError({ reason: `the profile ${profile} may send this thread elsewhere`, fix: FIX });

  const hostCommand = pid === undefined ? "" : commandLine(pid);
  if (redefines(hostCommand, provider) || OTHER_CONFIG.test(hostCommand)) {
    throw new BackendError({ reason: "Codex was started with provider settings that config.toml lacks", fix: FIX });
  }
  return provider;
}

/** Whether TOML text or `-c` arguments touch the provider's definition. In doubt, they do. */
function redefines(text: string, provider: string): boolean {
  if (provider === "openai" && OPENAI_ENDPOINT.test(text)) return true;
  const plain = text.replace(/["']/g, "").replace(/[ \t]*\.[ \t]*/g, ".");
  const dotted = plain.split(`model_providers.${provider}`).slice(1);
  const inTable = /model_providers\s*[\]=]/.test(plain) && plain.includes(provider);
  return inTable || dotted.some((rest) => !/^[\w-]/.test(rest));
}

/** Empty when the process has gone, and on Windows. */
function commandLine(pid: number): string {
  try {
    return process.platform === "linux"
      ? hostArguments(pid).join(" ")
      : execFileSync("/bin/ps", ["-ww", "-o", "args=", "-p", String(pid)], { encoding: "utf8", stdio: "pipe" });
  } catch {
    return "";
  }
}
