import { fields, list, string } from "../../text/json.ts";
import { inFolder } from "../calls.ts";
import { scriptFolders } from "./script.ts";
import { finishCommand, parsePrinted, readPoll } from "./shell.ts";
import type { Context, OpenCall } from "./state.ts";

/** A script that makes several calls often prints the result of each, whole. That is the only account of their fate. */

const RESULT = /^\{"(?:chunk_id|wall_time_seconds|exit_code|session_id|output)":/;

/** Pairs the blocks of a script's output with its calls. Returns false if they do not match one to one. */
export function readBatch(context: Context, { call, commands, reported }: OpenCall, output: unknown): boolean {
  const polls = call.name === "write_stdin" ? call.subject.split(" ") : [];
  const count = polls.length || commands.length;
  // The first block is the host's header.
  if (reported || count < 2 || list(output).length !== count + 1) return false;
  const [header = "", ...printed] = list(output).map((block) => string(fields(block).text));
  if (!header.startsWith("Script completed") || !printed.some((text) => RESULT.test(text))) return false;
  const folders = polls.length > 0 ? [] : scriptFolders(call.subject);
  if (polls.length === 0 && folders.length !== count) return false;
  printed.forEach((text, index) => {
    const [poll, command, result] = [polls[index], commands[index], parsePrinted(text, "")];
    if (poll) readPoll(context, { ...call, subject: poll }, result);
    else if (command) finishCommand(context, inFolder(command, folders[index] ?? "", context.state.cwd), result);
  });
  return true;
}
