import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { resolve } from "node:path";
import {
  BackendError,
  type BackendRequest,
  type KnownFailure,
  type Launch,
  type OptionalFlags,
  type ThreadOrigin,
} from "../../hosts/backend.ts";
import { type BuiltinChoice, type BuiltinName, commandEnvironment, parseBuiltin } from "../../hosts/builtins.ts";
import { findExecutable } from "../../hosts/executable.ts";
import { complaintOf, couldNotRun, explain, withQuote } from "./failure.ts";
import type { Outcome } from "./protocol.ts";
import { runSupervised } from "./supervised.ts";

export interface BackendCall {
  input: string;
  systemPrompt: string;
  sessionId: string;
  transcriptPath: string;
  maxOutputTokens: number;
  /** For the whole call, retries included. 0 for none. */
  timeoutSeconds: number;
  /** With the host's configured variables, even where the host did not start us. */
  env: NodeJS.ProcessEnv;
  /** Where a custom command runs. It may no longer exist. */
  cwd: string | undefined;
  /** Undefined only for a probe whose input comes from no conversation. */
  thread: (ThreadOrigin & { host: BuiltinName }) | undefined;
}

export type BackendResult = { ok: true; reply: string } | { ok: false; reason: string; fix: string };

/** A call under way. */
interface Run extends BackendCall {
  scratch: string;
  startedAt: number;
}

/** Runs a built-in backend or a shell command to its end. Never throws. */
export async function runBackend(spec: string, call: BackendCall): Promise<BackendResult> {
  try {
    const run: Run = {
      ...call,
      env: { ...call.env, COMPACT_PLUS_NESTED: "1" },
      scratch: resolve(tmpdir(), `compact-plus-${randomUUID()}`),
      startedAt: performance.now(),
    };
    const choice = parseBuiltin(spec);
    return { ok: true, reply: await (choice ? runBuiltin(choice, run) : runCommand(spec, run)) };
  } catch (error) {
    if (error instanceof BackendError) return { ok: false, reason: error.message, fix: error.fix };
    return { ok: false, ...couldNotRun(String(error)) };
  }
}

async function runCommand(command: string, run: Run): Promise<string> {
  const launch: Launch = {
    command,
    args: [],
    shell: findExecutable("bash", run.env, ["/bin/bash"]) ?? true,
    cwd: run.cwd && existsSync(run.cwd) ? run.cwd : undefined,
    input: run.input,
    env: {
      ...commandEnvironment(command, run.env),
      SYSTEM_PROMPT: run.systemPrompt,
      SESSION_ID: run.sessionId,
      TRANSCRIPT_PATH: run.transcriptPath,
      MAX_OUTPUT_TOKENS: String(run.maxOutputTokens),
    },
  };
  return replyOf(await start(launch, run), [], run);
}

async function runBuiltin({ name, builtin, model }: BuiltinChoice, run: Run): Promise<string> {
  const command = findExecutable(name, run.env, builtin.locations(run.env));
  if (!command) {
    throw new BackendError({
      reason: `${name} is not installed`,
      fix: `Put ${name} on PATH, or set COMPACT_PLUS_PRIMARY_BACKEND to another backend.`,
    });
  }
  const request: BackendRequest = { ...run, model, thread: run.thread?.host === name ? run.thread : undefined };
  const plan = await builtin.plan(command, request, async (launch) =>
    replyOf(await start(launch, run), builtin.failures, run),
  );

  // A CLI rejects a flag before it sends anything, so a retry costs no tokens.
  let optional = plan.optional;
  for (;;) {
    const outcome = await start(plan.launch(optional), run);
    const rejection = succeeded(outcome) ? undefined : builtin.rejectedFlag.exec(complaintOf(outcome, run.input))?.[0];
    if (!rejection) return replyOf(outcome, builtin.failures, run);
    optional = withoutRejected(optional, rejection, name);
  }
}

/** Drops the flag that the CLI named, and only that one. Throws when it is none of the optional ones. */
function withoutRejected(optional: OptionalFlags, rejection: string, cli: string): OptionalFlags {
  // A dotted key may be rejected by its first part alone.
  const words = rejection.split(/[^\w-]+/);
  const kept = Object.entries(optional).filter(([flag]) => !words.includes(flag.replace(/\..*/, "")));
  if (kept.length < Object.keys(optional).length) return Object.fromEntries(kept);
  throw new BackendError({
    reason: withQuote(`${cli} rejects a flag that a safe call needs`, rejection),
    fix: `Update ${cli} and compact-plus, or set COMPACT_PLUS_PRIMARY_BACKEND to a command.`,
  });
}

function start(launch: Launch, { scratch, timeoutSeconds, startedAt }: Run): Promise<Outcome> {
  const timeoutMs = timeoutSeconds > 0 ? startedAt + timeoutSeconds * 1000 - performance.now() : undefined;
  return runSupervised({ launch, scratch, timeoutMs });
}

function succeeded(outcome: Outcome): boolean {
  return outcome.end === "exit" && outcome.status === 0;
}

function replyOf(outcome: Outcome, known: KnownFailure[], run: Run): string {
  if (outcome.end === "exit" && succeeded(outcome) && outcome.stdout.trim()) return outcome.stdout;
  throw new BackendError(explain(outcome, complaintOf(outcome, run.input), known, run.timeoutSeconds));
}
