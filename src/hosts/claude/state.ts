import * as v from "valibot";
import type { Emit } from "../../transcript/event.ts";
import { CallSchema } from "../calls.ts";

const OpenCall = v.object({ id: v.string(), call: CallSchema, detail: v.string() });
export type OpenCall = v.InferOutput<typeof OpenCall>;

/** What reading a Claude Code transcript must remember from one record to the next. */
export const State = v.object({
  /** Undefined until the first message says whose file this is. */
  subagent: v.optional(v.boolean()),
  cwd: v.optional(v.string(), ""),
  /** The `cwd` of the latest message. */
  lastCwd: v.optional(v.string(), ""),
  branch: v.optional(v.string(), ""),
  planning: v.optional(v.boolean(), false),
  planPath: v.optional(v.string(), ""),
  calls: v.optional(v.array(OpenCall), () => []),
  /** Commands that run in the background, by job id. */
  jobs: v.optional(v.array(v.object({ id: v.string(), call: CallSchema })), () => []),
  /** The names of the teammates that have not been shut down. */
  teammates: v.optional(v.array(v.object({ id: v.string() })), () => []),
  /** Messages typed mid-turn that the agent has not been given yet. */
  queue: v.optional(v.array(v.object({ id: v.string(), text: v.string(), line: v.number() })), () => []),
  /** Mid-turn messages already read from the queue, which an attachment may repeat. */
  absorbed: v.optional(v.array(v.object({ id: v.string() })), () => []),
  /** The newest records as [uuid, line], and those that earlier prompts followed, as " uuid:line". */
  recent: v.optional(v.array(v.tuple([v.string(), v.number()])), () => []),
  anchors: v.optional(v.string(), ""),
  promptLine: v.optional(v.number(), 0),
  /** The session of the first prompt, once a record has named a parent. */
  rootSession: v.optional(v.string()),
  linked: v.optional(v.boolean(), false),
  /** A boundary that opens the file, as in a fork, and the records that the fork copied from before it. */
  forkBoundary: v.optional(v.string()),
  copied: v.optional(v.array(v.string()), () => []),
  /** Whether the parent of a `/branch` was found. Undefined until a copied record is met. */
  branched: v.optional(v.boolean()),
});

export interface Context {
  path: string;
  state: v.InferOutput<typeof State>;
  emit: Emit;
  line: number;
}
