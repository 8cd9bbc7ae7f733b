import { runHook } from "./hooks/hook.ts";
import { isHook } from "./hooks/hooks.ts";

async function main(): Promise<void> {
  const [first = "", ...rest] = process.argv.slice(2);
  // The two processes that we start ourselves. They take no options and have no place in the help.
  if (first === "worker") return (await import("./thread/worker.ts")).runWorker();
  if (first === "supervise") return (await import("./notes/backend/supervisor.ts")).supervise();
  // A host gives a hook no options, and loading cac to find that out would take a fifth of what the hook may cost.
  if (isHook(first) && !rest.some((word) => word.startsWith("-"))) return runHook(first, rest[0], false);
  return (await import("./commands/commands.ts")).runCommands();
}

// Left to itself, Node would free its heap and its threads one by one before it exits.
process.once("beforeExit", () => process.exit());
void main();
