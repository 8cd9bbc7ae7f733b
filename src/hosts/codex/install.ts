import { existsSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { type Fields, fields } from "../../text/json.ts";
import type { Finding } from "../host.ts";
import { configDir, readConfig } from "./config.ts";
import { listHooks } from "./install-trust.ts";

const TRUST_FIX =
  'Start codex and trust them on the "Hooks need review" screen, or with /hooks. Every update asks again.';

const problem = (text: string, fix: string): Finding => ({ level: "problem", text, fix });

async function checkTrust(id: string, config: Fields): Promise<Finding> {
  if (fields(config.features).hooks === false)
    return problem("All hooks are turned off.", "Remove hooks = false from [features] in config.toml.");
  const states = Object.entries(fields(fields(config.hooks).state)).filter(([key]) => key.startsWith(`${id}:`));
  if (!states.some(([, state]) => fields(state).trusted_hash))
    return problem("Its hooks have not been trusted, so they do not run.", TRUST_FIX);

  const hooks = (await listHooks())?.filter(({ pluginId }) => pluginId === id);
  if (!hooks) {
    const text = "Its hooks were trusted once. Codex could not be asked from here whether an update has undone that.";
    return { level: "note", text, fix: "See /hooks in codex." };
  }
  if (hooks.length === 0) return problem("Codex loads none of its hooks.", `codex plugin add ${id}`);
  if (hooks.some(({ trustStatus }) => trustStatus === "modified"))
    return problem("It has changed since its hooks were trusted, so they do not run.", TRUST_FIX);
  const idle = hooks.filter(({ enabled, trustStatus }) => !enabled || trustStatus === "untrusted").length;
  if (idle > 0)
    return problem(
      `Only ${hooks.length - idle} of its ${hooks.length} hooks are trusted and on.`,
      "Turn on the others with /hooks in codex.",
    );
  return { level: "ok", text: `Its ${hooks.length} hooks are trusted.` };
}

export async function checkCodexInstall(): Promise<Finding[]> {
  const config = await readConfig(configDir(), "compact-plus");
  const installed = Object.entries(fields(config.plugins)).filter(([id]) => id.startsWith("compact-plus@"));
  if (installed.length === 0) {
    const fix = "codex plugin marketplace add <folder or git URL>, then: codex plugin add compact-plus@compact-plus";
    return [{ level: "note", text: "The plugin is not installed.", fix }];
  }
  const findings = installed.map(async ([id, plugin]): Promise<Finding[]> => {
    if (fields(plugin).enabled === false)
      return [{ level: "note", text: `${id} is installed but not enabled.`, fix: "Enable it with /plugins." }];
    const cache = join(configDir(), "plugins", "cache", id.slice(id.indexOf("@") + 1), "compact-plus");
    const [version] = globSync("*", { cwd: cache, onlyDirectories: true }).map((name) => name.replace(/\/$/, ""));
    const root = join(cache, version ?? "");
    if (!existsSync(join(root, "compact-plus.mjs"))) {
      const fix = `codex plugin remove ${id} && codex plugin marketplace remove compact-plus, then install this plugin`;
      return [problem(`${id} has no bundle: it is the bash plugin, or its files are gone.`, fix)];
    }
    return [{ level: "ok", text: `${id} ${version} is installed.` }, await checkTrust(id, config)];
  });
  return (await Promise.all(findings)).flat();
}
