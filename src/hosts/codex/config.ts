import { join } from "node:path";
import type { Fields } from "../../text/json.ts";
import { homeFolder, readHostFile } from "../files.ts";

export function configDir(env: NodeJS.ProcessEnv = process.env): string {
  return env.CODEX_HOME || join(homeFolder(), ".codex");
}

/** A folder's `config.toml`, or a profile's file. The parser is loaded only if the file mentions `key`. */
export async function readConfig(folder: string, key: string, name = "config.toml"): Promise<Fields> {
  const text = readHostFile(join(folder, name));
  return text.includes(key) ? (await import("smol-toml")).parse(text) : {};
}
