import { join } from "node:path";
import { type Fields, fields, parseJson } from "../../text/json.ts";
import { homeFolder, readHostFile } from "../files.ts";

export function configDir(env: NodeJS.ProcessEnv = process.env): string {
  return env.CLAUDE_CONFIG_DIR || join(homeFolder(), ".claude");
}

/** The host's own state, which also holds some older settings. */
export function globalConfigPath(env: NodeJS.ProcessEnv = process.env): string {
  return join(env.CLAUDE_CONFIG_DIR || homeFolder(), ".claude.json");
}

export function readJson(path: string): Fields {
  return fields(parseJson(readHostFile(path) || "{}"));
}

export function readSettings(folder: string): Fields {
  return readJson(join(folder, "settings.json"));
}

/** The variables that a settings file gives to the host's processes. */
export function environmentOf(settings: Fields): Record<string, string> {
  return Object.fromEntries(Object.entries(fields(settings.env)).map(([name, value]) => [name, String(value)]));
}

/** The settings that apply in a project, strongest first. */
export function settingsLayers(project: string | undefined): Fields[] {
  const folder = project && join(project, ".claude");
  const ofProject = folder ? [readJson(join(folder, "settings.local.json")), readSettings(folder)] : [];
  return [...ofProject, readSettings(configDir())];
}
