import type { Failure, KnownFailure } from "../../hosts/backend.ts";
import { clean } from "../../text/clean.ts";
import { oneLine, shorten } from "../../text/shorten.ts";
import { MAX_REPLY_BYTES, type Outcome } from "./protocol.ts";

const QUOTE_LENGTH = 160;
/** Enough of the input's end to recognise its echo. */
const ECHO_LENGTH = 200;
/** What a POSIX shell exits with when it finds no such program. */
const COMMAND_NOT_FOUND = 127;

const CHECK_BACKEND =
  "Check COMPACT_PLUS_PRIMARY_BACKEND and COMPACT_PLUS_FALLBACK_BACKEND, and try the backend by hand.";

/**
 * What a failed backend said. Claude Code prints its errors on stdout. Codex echoes the input on stderr first, and
 * an error that the conversation quotes must not pass for the backend's own.
 */
export function complaintOf(outcome: Outcome, input: string): string {
  if (outcome.end !== "exit") return "";
  const echo = input.trim().slice(-ECHO_LENGTH);
  const at = echo ? outcome.stderr.lastIndexOf(`${echo}\n`) : -1;
  return `${outcome.stdout}\n${outcome.stderr.slice(at < 0 ? 0 : at + echo.length)}`;
}

export function explain(outcome: Outcome, complaint: string, known: KnownFailure[], timeoutSeconds: number): Failure {
  switch (outcome.end) {
    case "deadline":
      return {
        reason: `no reply within ${timeoutSeconds} s`,
        fix: "Raise COMPACT_PLUS_BACKEND_TIMEOUT, or choose a faster model.",
      };
    case "overflow":
      return { reason: `more than ${MAX_REPLY_BYTES / 2 ** 20} MB of output`, fix: CHECK_BACKEND };
    case "error":
      return couldNotRun(outcome.message);
    case "exit":
      return known.find(({ pattern }) => pattern.test(complaint)) ?? unknownExit(outcome.status, complaint);
  }
}

export function couldNotRun(message: string): Failure {
  return { reason: withQuote("could not run", message), fix: CHECK_BACKEND };
}

function unknownExit(status: number | string, complaint: string): Failure {
  const ending = typeof status === "string" ? `ended by ${status}` : `exit code ${status}`;
  const fix = status === COMMAND_NOT_FOUND ? "Install the program, or name it by its full path." : CHECK_BACKEND;
  return { reason: withQuote(status === 0 ? "empty reply" : ending, complaint), fix };
}

/** Adds the most telling line of the output. Redaction comes first, since half a secret is not recognised. */
export function withQuote(label: string, output: string): string {
  const lines = clean(output).split("\n").map(oneLine).filter(Boolean);
  const line = lines.findLast((candidate) => /error\b/i.test(candidate)) ?? lines.at(-1);
  return line ? `${label}: ${shorten(line, QUOTE_LENGTH)}` : label;
}
