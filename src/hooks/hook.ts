import { existsSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { callingHost, hostOf, isByHand } from "../hosts/hosts.ts";
import { type Home, openHome, openThread, type Thread } from "../store/home.ts";
import { codeOf, messageOf } from "../text/errors.ts";
import { HOOKS, type HookName } from "./hooks.ts";
import { type Payload, readPayload } from "./payload.ts";
import { report } from "./report.ts";

export interface HookCall {
  thread: Thread;
  payload: Payload;
  byHand: boolean;
  /** The word after the subcommand, and `--force`. */
  argument: string | undefined;
  force: boolean;
}

export interface HookOutput {
  /** For the model. */
  context?: string | undefined;
  /** For the user. */
  notice?: string | undefined;
}

export type Hook = (call: HookCall) => Promise<HookOutput | undefined>;

function threadOf(home: Home, payload: Payload, transcript: string, byHand: boolean): Thread {
  const sessionId = payload.session_id ?? (byHand ? home.host.threadIdOf(transcript) : undefined);
  if (sessionId === undefined) throw new Error("the payload has no session_id");
  const agent = payload.agent_id;
  return openThread(home, {
    id: agent || sessionId,
    sessionId,
    transcript: agent ? home.host.subagentTranscript(transcript, agent) : transcript,
    // By hand, the payload's folder may have nothing to do with the transcript's project.
    cwd: byHand ? undefined : payload.cwd,
  });
}

function print(event: string, { context, notice }: HookOutput): void {
  if (!context && !notice) return;
  const output = {
    ...(notice && { systemMessage: `compact-plus: ${notice}`.toWellFormed() }),
    ...(context && { hookSpecificOutput: { hookEventName: event, additionalContext: context.toWellFormed() } }),
  };
  writeFileSync(1, `${JSON.stringify(output)}\n`);
}

/** Runs a hook so that it cannot get in the host's way: exit 0, nothing but protocol on stdout, and a logged reason. */
export async function runHook(name: HookName, argument: string | undefined, force: boolean): Promise<void> {
  const { event, load } = HOOKS[name];
  // A backend may start a host that loads this plugin.
  if (process.env.COMPACT_PLUS_NESTED) return;
  const byHand = isByHand();
  let home: Home | undefined;
  let thread: Thread | undefined;
  const giveUp = (error: unknown): void => {
    const reason = `${event} gave up: ${codeOf(error) === "ENOENT" ? `a file is missing (${messageOf(error)})` : messageOf(error)}`;
    (thread ?? home ?? openHome(callingHost(), byHand)).log(reason);
    if (byHand) void import("../text/clean.ts").then(({ clean }) => report(`compact-plus: ${clean(reason)}`));
  };
  process.on("uncaughtException", (error) => {
    giveUp(error);
    // By then the log has been written.
    setImmediate(() => process.exit(0));
  });
  try {
    const payload = readPayload();
    if (!payload.transcript_path) throw new Error("the payload names no transcript");
    const transcript = resolve(payload.transcript_path);
    home = openHome(byHand && existsSync(transcript) ? hostOf(transcript) : callingHost(), byHand);
    thread = threadOf(home, payload, transcript, byHand);
    thread.debug(`${thread.id} ${event} ${argument ?? ""}`);
    const output = (await (await load())({ thread, payload, byHand, argument, force })) ?? {};
    print(event, output);
    if (byHand && event !== "PreCompact") {
      report(
        `compact-plus: ran ${event} by hand, which leaves the session's own delivery alone. ${output.context || output.notice ? "Its output is on stdout." : "It had nothing to say."} The thread's folder is ${thread.folder}`,
      );
    }
  } catch (error) {
    giveUp(error);
  }
}
