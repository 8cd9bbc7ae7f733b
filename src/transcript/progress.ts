import * as v from "valibot";
import { HOST_NAMES } from "./event.ts";

const Count = v.pipe(v.number(), v.integer(), v.minValue(0));

/** From line `at` on, the thread goes on from line `to`. What lies between was rewound. */
const Jump = v.object({ at: Count, to: Count });
export type Jump = v.InferOutput<typeof Jump>;

/** One transcript of a thread, and how far it has been read. */
const Source = v.object({
  host: v.picklist(HOST_NAMES),
  path: v.string(),
  relation: v.picklist(["own", "ancestor", "handoff"]),
  bytes: Count,
  lines: Count,
  /** Whether one more record was read that has no newline yet. */
  open: v.boolean(),
  jumps: v.array(Jump),
});
export type Source = v.InferOutput<typeof Source>;

/** Where a walk through a thread ended, with all that the next one needs to go on from there. */
export const Progress = v.object({
  sources: v.tupleWithRest([Source], Source),
  inode: v.number(),
  fingerprint: v.number(),
  /** Not redacted until it is stored. */
  reader: v.unknown(),
  /** Records of a known type, and those that were unknown, broken or too long. */
  understood: Count,
  skipped: Count,
  /** Of the skipped: those that were too large, and those since anything was last said or done. */
  oversized: Count,
  skippedLately: Count,
  /** Linked transcripts that could not be read. */
  missing: v.array(v.string()),
});
export type Progress = v.InferOutput<typeof Progress>;

/** Whether a line is on the chain that leads to the end of its transcript. */
export function isLive(line: number, jumps: readonly Jump[]): boolean {
  let end = Number.POSITIVE_INFINITY;
  for (let index = jumps.length - 1; index >= 0; index--) {
    const { at, to } = jumps[index] as Jump;
    if (at > end) continue;
    if (line >= at) break;
    end = to;
  }
  return line <= end;
}
