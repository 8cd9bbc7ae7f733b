import * as v from "valibot";
import type { Emit } from "../../transcript/event.ts";
import { CallSchema } from "../calls.ts";

/** `commands` are the shell commands within the call whose results have not been seen yet. */
const OpenCall = v.object({
  id: v.string(),
  call: CallSchema,
  commands: v.array(CallSchema),
  folder: v.string(),
  reported: v.boolean(),
});
export type OpenCall = v.InferOutput<typeof OpenCall>;

/** What reading a Codex rollout must remember from one record to the next. */
export const State = v.object({
  opened: v.optional(v.boolean(), false),
  id: v.optional(v.string(), ""),
  cwd: v.optional(v.string(), ""),
  model: v.optional(v.string(), ""),
  planning: v.optional(v.boolean(), false),
  /** Whether a plan was proposed and awaits the user's approval. */
  proposed: v.optional(v.boolean(), false),
  /** How many agents stand between this thread and the user. */
  depth: v.optional(v.number(), 0),
  /** A forked subagent's file begins with a copy of its parent's history, up to this ordinal where one is given. */
  inheriting: v.optional(v.boolean(), false),
  ownOrdinal: v.optional(v.number()),
  /** The lines of the newest prompts, which a rollback counts back through. */
  promptLines: v.optional(v.array(v.number()), () => []),
  /** The last message of each role, and the kind of record that had it. */
  twins: v.optional(v.record(v.string(), v.object({ key: v.string(), carrier: v.string() })), () => ({})),
  calls: v.optional(v.array(OpenCall), () => []),
  /** Older rollouts show the end of a command only if the agent polls for it. */
  recordsEnds: v.optional(v.boolean(), false),
  /** Commands and scripts that outlived their call, by session or cell. */
  sessions: v.optional(v.array(v.object({ id: v.string(), call: CallSchema })), () => []),
  /** The calls and sessions whose exit code an output gave first. The event of their end may still follow. */
  told: v.optional(v.array(v.object({ id: v.string() })), () => []),
  cells: v.optional(v.array(OpenCall), () => []),
});

export interface Context {
  path: string;
  state: v.InferOutput<typeof State>;
  emit: Emit;
  line: number;
}
