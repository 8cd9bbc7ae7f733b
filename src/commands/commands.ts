import { type CAC, cac } from "cac";
import { runHook } from "../hooks/hook.ts";
import { HOOKS, isHook } from "../hooks/hooks.ts";
import { codeOf, messageOf } from "../text/errors.ts";
import { VERSION } from "../version.ts";
import { remark } from "./output.ts";

const SESSION_HELP =
  "A session is an id, a unique prefix or a transcript's path. The default is the calling agent's own\nthread, else the newest of this project.";
const DEFAULT_HITS = 5;

/** An option as it was typed. cac would turn an id such as 01234567 or 1e234567 into a number. */
function typed(option: string): string | undefined {
  const end = process.argv.indexOf("--");
  const words = process.argv.slice(0, end < 0 ? undefined : end);
  const joined = words.findLast((word) => word.startsWith(`--${option}=`));
  return joined?.slice(option.length + 3) ?? words.findLast((_, index) => words[index - 1] === `--${option}`);
}

function positive(option: string): number | undefined {
  const value = typed(option);
  if (value !== undefined && !/^[1-9]\d*$/.test(value))
    throw new Error(`--${option} takes a whole number from 1, not "${value}"`);
  return value === undefined ? undefined : Number(value);
}

/** The same goes for an argument that follows a flag. */
function asTyped(argument: string | number): string {
  return typeof argument === "string"
    ? argument
    : (process.argv.findLast((word) => Number(word) === argument) ?? String(argument));
}

const session = (argument: string | number | undefined): string | undefined =>
  argument === undefined ? undefined : asTyped(argument);

function addCommands(cli: CAC): void {
  cli
    .command("list [session]", "List this project's sessions of both hosts, or the one named")
    .option("--all", "List those of every project")
    .option("--json", "Print JSON")
    .example("  compact-plus list\n  compact-plus list --all --json")
    .action(async (name, options) => (await import("./list.ts")).list(session(name), options));
  cli
    .command("show [session]", "Print the briefing as it would be now")
    .option("--state", "Print the whole state instead")
    .option("--digest", "Print exactly what a backend would be sent")
    .option("--json", "Print JSON")
    .example("  compact-plus show\n  compact-plus show 72ff1fc0 --digest")
    .action(async (name, options) => (await import("./show.ts")).show(session(name), options));
  cli
    .command("recall [...words]", "Search all that was said and done in a session")
    .option("--session <session>", "The session to search")
    .option("--limit <n>", `The number of hits (default: ${DEFAULT_HITS})`)
    .option("--line <n>", "Print the record at this line mark whole")
    .option("--json", "Print JSON")
    .example("  compact-plus recall why redis was rejected\n  compact-plus recall --line 123 --session 72ff1fc0")
    .action(async (words: string[], { json, "--": more }) => {
      const options = {
        session: typed("session"),
        line: typed("line"),
        limit: positive("limit") ?? DEFAULT_HITS,
        json,
      };
      await (await import("./recall.ts")).recall([...words.map(asTyped), ...more], options);
    });
  cli
    .command(
      "handoff [...session]",
      "Print another session's briefing for the calling agent; the handoff skill runs this",
    )
    .example("  compact-plus handoff\n  compact-plus handoff codex rate limiter")
    .action(async (words: string[]) => (await import("./handoff.ts")).handoff(words.map(asTyped)));
  cli
    .command("restore [session]", "List a session's backups, or write one out")
    .option("--backup <n>", "The backup to write (default: the newest)")
    .option("--out <path>", "The file or folder to write to (default: the current folder)")
    .option("--force", "Overwrite existing files")
    .option("--json", "Print JSON")
    .example("  compact-plus restore 72ff1fc0\n  compact-plus restore 72ff1fc0 --backup 3 --out before.jsonl")
    .action(async (name, { force, json }) => {
      await (await import("./restore.ts")).restore(session(name), {
        backup: positive("backup"),
        out: typed("out"),
        force,
        json,
      });
    });
  cli
    .command("forget [session]", "Remove all that compact-plus holds on a session")
    .option("--json", "Print JSON")
    .example("  compact-plus forget 72ff1fc0")
    .action(async (name, options) => (await import("./forget.ts")).forget(session(name), options));
  cli
    .command("doctor [session]", "Check the install, the store, the settings and the backend")
    .alias("status")
    .option("--backend", "Make one small real call to the backend")
    .option("--json", "Print JSON")
    .example("  compact-plus doctor\n  compact-plus doctor --backend")
    .action(async (name, options) => (await import("./doctor.ts")).doctor(session(name), options));
}

function addHooks(cli: CAC): void {
  for (const name of Object.keys(HOOKS).filter(isHook)) {
    cli
      .command(
        name === "sessionstart" ? `${name} [part]` : name,
        `The ${HOOKS[name].event} hook; takes the host's JSON on stdin`,
      )
      .option("--force", "By hand: call the backend even if nothing is new")
      .allowUnknownOptions()
      .example(`  compact-plus ${name} < input.json`)
      .action(() => runHook(name, cli.args[0], cli.options.force === true));
  }
}

/** The command line as people type it. Unlike a hook, a command fails aloud. */
export async function runCommands(): Promise<void> {
  process.stdout.on("error", (error) => {
    // A reader that has seen enough, as `head` has, is no failure.
    if (codeOf(error) === "EPIPE") process.exit();
    remark(`compact-plus: the output cannot be written: ${messageOf(error)}`);
    process.exit(1);
  });
  // With nowhere to remark, the result and the exit code still count.
  process.stderr.on("error", () => {});
  const cli = cac("compact-plus");
  addCommands(cli);
  addHooks(cli);
  cli
    .example("  compact-plus doctor\n  compact-plus show\n  compact-plus recall why redis was rejected")
    .version(VERSION);
  cli.help((sections) => {
    const name = cli.matchedCommand?.name ?? "";
    const shown = sections.filter(({ title }) => !title?.startsWith("For more info"));
    return isHook(name) || name === "list" || name === "handoff" ? shown : [...shown, { body: SESSION_HELP }];
  });
  try {
    const { args, options } = cli.parse(process.argv, { run: false });
    if (options.help) return;
    // cac prints the version only where no command is named.
    if (options.version) return cli.matchedCommand && cli.outputVersion();
    if (cli.matchedCommand) await cli.runMatchedCommand();
    else if (args[0] !== undefined && args[0] !== "help")
      throw new Error(`there is no command "${args[0]}"; see --help`);
    else {
      cli.globalCommand.checkUnknownOptions();
      cli.outputHelp();
    }
  } catch (error) {
    remark(`compact-plus: ${messageOf(error)}`);
    process.exitCode = 1;
  }
}
