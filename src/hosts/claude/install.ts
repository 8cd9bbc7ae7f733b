import { existsSync } from "node:fs";
import { join } from "node:path";
import { fields, list, string } from "../../text/json.ts";
import type { Finding } from "../host.ts";
import { configDir, readJson, settingsLayers } from "./config.ts";

export function checkClaudeInstall(): Finding[] {
  const { plugins } = readJson(join(configDir(), "plugins", "installed_plugins.json"));
  const installed = Object.entries(fields(plugins)).filter(([id]) => id.startsWith("compact-plus@"));
  if (installed.length === 0) {
    const fix =
      "claude plugin marketplace add <folder or git URL>, then: claude plugin install compact-plus@compact-plus";
    return [{ level: "note", text: "The plugin is not installed.", fix }];
  }
  const layers = settingsLayers(process.cwd());
  const findings = installed.map(([id, entries]): Finding => {
    const { version, installPath } = fields(list(entries)[0]);
    const enabled = layers.map((layer) => fields(layer.enabledPlugins)[id]).find((value) => value !== undefined);
    if (enabled !== true)
      return { level: "note", text: `${id} is installed but not enabled.`, fix: `claude plugin enable ${id}` };
    if (existsSync(join(string(installPath), "compact-plus.mjs")))
      return { level: "ok", text: `${id} ${string(version)} is installed.` };
    const fix = `claude plugin uninstall ${id} && claude plugin marketplace remove compact-plus, then install this plugin`;
    return {
      level: "problem",
      text: `${id} ${string(version)} has no bundle: it is the bash plugin, or its files are gone.`,
      fix,
    };
  });
  if (layers.find((layer) => layer.disableAllHooks !== undefined)?.disableAllHooks === true) {
    findings.push({
      level: "problem",
      text: "All hooks are turned off.",
      fix: "Remove disableAllHooks from settings.json.",
    });
  }
  return findings;
}
