import { unescape as unescapeUrl } from "node:querystring";
import { type Fields, fields, list, number, parseJson, string } from "../../text/json.ts";
import { type Call, type Outcome, unrun } from "../../transcript/event.ts";
import { inFolder, remember, settle, userCommand } from "../calls.ts";
import type { Context } from "./state.ts";

/** A command's fate is told in a header of plain lines, or in the fields of JSON that a script printed. */
const EXIT = /^(?:Process exited with code|Exit code:) (-?\d+)$/m;
const SESSION = /^Process running with session ID (\d+)$/m;
const SKILL_READ = /(?:^|&& |; |\n)(?:cat|sed -n|head|nl|Get-Content) [^|;&>\n]{0,400}?[\\/]([\w.-]+)[\\/]SKILL\.md\b/g;
const REJECTED = /^(?:Script error:\s+)?(?:\w+ failed\b.*|(?:exec command |patch )?)rejected by user\W*$/;
/** Stands between what a script printed and the error that ended it. */
const ERROR_LABEL = /^Script error:(?:\n|$)/m;
/** What a script adds to a command's output when it prints `exit_code` or `session_id` by itself. */
const PRINTED_EXIT = /(?:^|\n)(?:exit|rc|code)\w*(?: code)?[=:] ?(\d+)$/i;
const PRINTED_SESSION = /(?:^|\n)session\w*[=:] ?(\d+)(?:\n.*)?$/i;

export function commandLine(command: unknown): string {
  if (typeof command === "string") return command;
  const argv = list(command).map(string);
  return argv.length === 3 && /^-(?:l?c|Command)$/.test(argv[1] ?? "") ? (argv[2] ?? "") : argv.join(" ");
}

export interface ShellOutput {
  text: string;
  exit: number | undefined;
  session: string | undefined;
  refused: boolean;
}

function parseJsonOutput(output: string): ShellOutput | undefined {
  const json = output.startsWith("{") ? fields(parseJson(output)) : {};
  if (typeof json.output !== "string") return undefined;
  const exit = number(json.exit_code ?? fields(json.metadata).exit_code);
  return { text: json.output, exit, session: number(json.session_id)?.toString(), refused: false };
}

/** What a script printed has no header, so only the fields that its code names can be the command's fate. */
export function parsePrinted(text: string, script: string, failed = false): ShellOutput {
  const printed = (field: string, form: RegExp): string | undefined =>
    script.includes(field) ? form.exec(text.slice(-200))?.[1] : undefined;
  const exit = printed(".exit_code", PRINTED_EXIT);
  const session = printed(".session_id", PRINTED_SESSION);
  const refused = text.startsWith("Script error:") && REJECTED.test(text);
  return (
    parseJsonOutput(text) ?? {
      text: failed ? withoutErrorLabel(text) : text,
      exit: exit === undefined ? undefined : Number(exit),
      session,
      refused,
    }
  );
}

export const withoutErrorLabel = (printed: string): string => printed.replace(ERROR_LABEL, "");

export function parseShellOutput(output: string): ShellOutput {
  const json = parseJsonOutput(output);
  if (json) return json;
  const split = output.indexOf("\nOutput:\n");
  const header = split < 0 ? output : output.slice(0, split);
  const exit = EXIT.exec(header)?.[1];
  return {
    text: split < 0 ? output : output.slice(split + "\nOutput:\n".length),
    exit: exit === undefined ? undefined : Number(exit),
    session: SESSION.exec(header)?.[1],
    refused: split < 0 && REJECTED.test(output),
  };
}

/** The codes of a process that Codex or the user ended, which is no failure of the command. */
const wasStopped = (exit: number): boolean => exit < 0 || exit === 130 || exit === 137;

/** Whether the command never started, or was ended from outside. */
function wasCutOff({ exit, text }: ShellOutput): boolean {
  return exit === undefined ? /^(?:\w+ failed\b|(?:Wall time: .*\n)?aborted by user)/.test(text) : wasStopped(exit);
}

export function outcomeOf({ exit, refused }: Pick<ShellOutput, "exit" | "refused">): Outcome {
  if (refused) return "refused";
  if (exit === undefined || wasStopped(exit)) return "unknown";
  return exit === 0 ? "ok" : "failed";
}

function endSession({ state, emit }: Context, id: string, exit: number | undefined): Call | undefined {
  const call = settle(state.sessions, id)?.call;
  const status = exit === undefined || exit === 0 ? "finished" : wasStopped(exit) ? "stopped" : "failed";
  if (call) emit({ kind: "worker", id, type: "shell", label: "", status });
  return call;
}

/** Codex lists the sessions that still run at the start of a turn. */
export function keepSessions(context: Context, running: readonly string[]): void {
  for (const { id } of context.state.sessions.filter(({ id }) => !running.includes(id)))
    endSession(context, id, undefined);
}

function stillRuns({ state, emit }: Context, id: string, call: Call): void {
  emit({ kind: "worker", id, type: "shell", label: call.subject, status: "running", unwatched: !state.recordsEnds });
}

export function finishCommand(context: Context, call: Call, output: ShellOutput): void {
  const { state, emit } = context;
  const outcome = outcomeOf(output);
  emit({
    kind: "result",
    call: wasCutOff(output) ? unrun(call) : call,
    outcome,
    exit: output.exit,
    rawOutput: output.text,
  });
  // A skill that the model picks by itself shows only as a read of its file.
  if (outcome !== "failed" && outcome !== "refused" && call.subject.includes("SKILL.md"))
    for (const [, name = ""] of call.subject.matchAll(SKILL_READ)) emit({ kind: "skill", name });
  if (!output.session || output.exit !== undefined) return;
  remember(state.sessions, { id: output.session, call });
  stillRuns(context, output.session, call);
}

/** A long command ends under a later `write_stdin`, and its result belongs to the call that started it. */
export function readPoll(context: Context, poll: Call, output: ShellOutput): void {
  const gone = output.exit !== undefined || /Unknown process id/.test(output.text.slice(0, 100));
  const started = gone ? endSession(context, poll.subject, output.exit) : undefined;
  if (started && output.exit !== undefined) remember(context.state.told, { id: poll.subject });
  const outcome = started ? outcomeOf(output) : "unknown";
  context.emit({ kind: "result", call: started ?? poll, outcome, exit: output.exit, rawOutput: output.text });
  const alive = context.state.sessions.find(({ id }) => id === output.session);
  if (alive && !context.state.recordsEnds) stillRuns(context, alive.id, alive.call);
}

/** The call that this command belongs to no longer waits for it. */
function takeCommand({ state }: Context, subject: string): Call | undefined {
  for (const open of [...state.calls, ...state.cells]) {
    const index = open.commands.findIndex((command) => command.subject === subject);
    if (index < 0) continue;
    open.reported = true;
    return open.commands.splice(index, 1)[0];
  }
  return undefined;
}

function folderOf(cwd: unknown): string {
  const given = string(cwd);
  return given.startsWith("file://") ? unescapeUrl(given.replace(/^file:\/\/(?:\/(?=\w:))?/, "")) : given;
}

/** A `CommandExecution` item or an `exec_command_end` event: the one account that always has the exit code. */
export function readExecution(context: Context, item: Fields): void {
  context.state.recordsEnds = true;
  const subject = commandLine(item.command);
  const exit = number(item.exit_code);
  const started = endSession(context, string(item.process_id), exit);
  const wasTold = (id: unknown): boolean => !!id && !!settle(context.state.told, string(id));
  if (!started && (wasTold(item.call_id ?? item.id) || wasTold(item.process_id))) return;
  let call = started ?? takeCommand(context, subject);
  if (!call) {
    const { line } = context;
    call =
      item.source === "user_shell"
        ? userCommand(subject, line)
        : { tool: "shell", name: "exec_command", subject, line };
    context.emit({ kind: "call", call, rawInput: "" });
  }
  finishCommand(context, started ?? inFolder(call, folderOf(item.cwd), context.state.cwd), {
    text: string(item.aggregated_output),
    exit,
    session: undefined,
    refused: item.status === "declined",
  });
}
