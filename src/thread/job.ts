import * as v from "valibot";
import { HOST_NAMES } from "../transcript/event.ts";

/** The environment is private to the user, where a command line is not. */
export const JOB_VARIABLE = "COMPACT_PLUS_JOB";

/** What a hook asks of the worker. */
export const Job = v.object({
  host: v.picklist(HOST_NAMES),
  id: v.string(),
  sessionId: v.string(),
  transcript: v.string(),
  cwd: v.optional(v.string()),
  /** A `compaction` gets notes and a backup. A `refresh` only brings the documents up to date. */
  kind: v.picklist(["compaction", "refresh"]),
  promptId: v.optional(v.string()),
  model: v.optional(v.string()),
  hostPid: v.optional(v.number()),
});
export type Job = v.InferOutput<typeof Job>;
