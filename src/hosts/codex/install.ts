import { existsSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { type Fields, fields, list, parseJson } from "../../text/json.ts";
import { readHostFile } from "../files.ts";
import type { Finding } from "../host.ts";
import { configDir, readConfig } from "./config.ts";

const TRUST_FIX =
  'Start codex and trust them on the "Hooks need review" screen, or with /hooks. Every update asks again.';

function countHandlers(root: string): number {
  const files = globSync("hooks/*.json", { cwd: root, absolute: true });
  const groups = files.flatMap((file) =>
    Object.values(fields(fields(parseJson(readHostFile(file))).hooks)).flatMap(list),
  );
  return groups.flatMap((group) => list(fields(group).hooks)).length;
}

function checkTrust(id: string, root: string, config: Fields): Finding {
  const states = Object.entries(fields(fields(config.hooks).state)).filter(([key]) => key.startsWith(`${id}:`));
  const trusted = states.filter(([, state]) => fields(state).trusted_hash && fields(state).enabled !== false).length;
  const handlers = countHandlers(root);
  if (trusted < handlers)
    return { level: "problem", text: `Only ${trusted} of its ${handlers} hooks are trusted and on.`, fix: TRUST_FIX };
  return { level: "ok", text: `Its ${handlers} hooks are trusted.` };
}

export async function checkCodexInstall(): Promise<Finding[]> {
  const config = await readConfig(configDir(), "compact-plus");
  const installed = Object.entries(fields(config.plugins)).filter(([id]) => id.startsWith("compact-plus@"));
  if (installed.length === 0) {
    const fix = "codex plugin marketplace add <folder or git URL>, then: codex plugin add compact-plus@compact-plus";
    return [{ level: "note", text: "The plugin is not installed.", fix }];
  }
  return installed.flatMap(([id, plugin]): Finding[] => {
    if (fields(plugin).enabled === false)
      return [{ level: "note", text: `${id} is installed but not enabled.`, fix: "Enable it with /plugins." }];
    const cache = join(configDir(), "plugins", "cache", id.slice(id.indexOf("@") + 1), "compact-plus");
    const [version] = globSync("*", { cwd: cache, onlyDirectories: true }).map((name) => name.replace(/\/$/, ""));
    const root = join(cache, version ?? "");
    if (!existsSync(join(root, "compact-plus.mjs"))) {
      const fix = `codex plugin remove ${id}, then add this plugin`;
      return [{ level: "problem", text: `${id} has no bundle: it is the bash plugin, or its files are gone.`, fix }];
    }
    return [{ level: "ok", text: `${id} ${version} is installed.` }, checkTrust(id, root, config)];
  });
}
