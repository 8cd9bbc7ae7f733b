import type { Builtin } from "./backend.ts";
import { claudeBackend, guardCommand } from "./claude/backend.ts";
import { codexBackend } from "./codex/backend.ts";

const BUILTINS = { claude: claudeBackend, codex: codexBackend } satisfies Record<string, Builtin>;

/** A host, its CLI and its built-in backend share one name. */
export type BuiltinName = keyof typeof BUILTINS;

export interface BuiltinChoice {
  name: BuiltinName;
  builtin: Builtin;
  model: string | undefined;
}

/** Reads `claude[:model]` or `codex[:model]`. Anything else is a shell command. */
export function parseBuiltin(spec: string): BuiltinChoice | undefined {
  // A model's name may have colons of its own, as Bedrock's and Ollama's do.
  const [, name = "", model] = /^(\w+)(?::(\S*))?$/.exec(spec.trim()) ?? [];
  return isBuiltinName(name) ? { name, builtin: BUILTINS[name], model: model || undefined } : undefined;
}

/** The environment for a custom command, which may well run a host's CLI. */
export function commandEnvironment(command: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return guardCommand(command, env);
}

function isBuiltinName(name: string): name is BuiltinName {
  return Object.hasOwn(BUILTINS, name);
}
