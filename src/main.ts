import { type CAC, cac } from "cac";
import type { Hook } from "./hooks/hook.ts";

/** By subcommand: the host's name for the event, and its handler. */
const HOOKS: Record<string, [event: string, load: () => Promise<Hook>]> = {
  precompact: ["PreCompact", async () => (await import("./hooks/precompact.ts")).precompact],
  sessionstart: ["SessionStart", async () => (await import("./hooks/sessionstart.ts")).sessionstart],
  postcompact: ["PostCompact", async () => (await import("./hooks/postcompact.ts")).postcompact],
  userpromptsubmit: ["UserPromptSubmit", async () => (await import("./hooks/userpromptsubmit.ts")).userpromptsubmit],
  posttooluse: ["PostToolUse", async () => (await import("./hooks/posttooluse.ts")).posttooluse],
  stop: ["Stop", async () => (await import("./hooks/stop.ts")).stop],
};

function addHooks(cli: CAC): void {
  for (const [name, [event, load]] of Object.entries(HOOKS)) {
    const command = cli.command(
      `${name} [${name === "sessionstart" ? "part" : "_"}]`,
      `The ${event} hook; takes the host's JSON on stdin`,
    );
    command.allowUnknownOptions().action(async (argument: string | undefined, options: { force?: boolean }) => {
      await (await import("./hooks/hook.ts")).runHook(event, load, argument, options.force === true);
    });
  }
}

async function main(): Promise<void> {
  const [, , first = ""] = process.argv;
  // The two processes that we start ourselves. They take no options and have no place in the help.
  if (first === "worker") return (await import("./thread/worker.ts")).runWorker();
  if (first === "supervise") return (await import("./notes/supervisor.ts")).supervise();

  const cli = cac("compact-plus");
  addHooks(cli);
  if (Object.hasOwn(HOOKS, first) && !process.argv.some((word) => word === "--help" || word === "-h")) cli.parse();
  else await (await import("./commands/commands.ts")).runCommands(cli);
}

void main();
