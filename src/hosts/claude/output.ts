import type { Call } from "../../transcript/event.ts";
import { UNNAMED } from "../calls.ts";

/** What Claude Code adds to a tool's output, and what its wording says of a failure. */

const ERROR_TAGS = /<\/?tool_use_error>/g;
const NO_OUTPUT = "(Bash completed with no output)";
const FOLDER_RESET = /(?:^|\n)Shell cwd was reset to .*$/;
/** Room for that remark with a long path, so that the rest of an output is not searched. */
const REMARK_CHARS = 500;

/** Tools that only look around or keep the host's books. */
const MINOR_TOOL = /^(?:Grep|Glob|LS|ToolSearch|Task(?:Stop|Output|Get|Update)|Kill\w+|BashOutput)$/;
/** The host's own check of a call's arguments, and JSON-RPC's code for invalid ones. */
const MALFORMED = /^(?:Error: )?(?:InputValidationError|MCP error -32602)/;
/** The host wants a wait to be done in the background. */
const SLEEP_BLOCKED = /^(?:Error: )?Blocked: (?:standalone )?sleep/;

/** A leading `Exit code 1` stays: for a short output, it is where the digest and `recall` show the status. */
export function bareOutput({ tool }: Call, output: string): string {
  if (output.startsWith("<tool_use_error>")) return output.replace(ERROR_TAGS, "");
  if (tool !== "shell") return output;
  const remark = FOLDER_RESET.exec(output.slice(-REMARK_CHARS))?.[0] ?? "";
  const printed = output.slice(0, output.length - remark.length);
  return printed === NO_OUTPUT ? "" : printed;
}

/** Of a call that failed, given its bare output. */
export function slipOf({ name }: Call, output: string): Call["slip"] {
  if (MALFORMED.test(output)) return "malformed";
  return name === UNNAMED || MINOR_TOOL.test(name) || SLEEP_BLOCKED.test(output) ? "minor" : undefined;
}
