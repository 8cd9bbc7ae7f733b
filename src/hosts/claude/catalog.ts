import { string } from "../../text/json.ts";
import { findLast } from "../../transcript/ends.ts";
import type { Catalog } from "../host.ts";

/** The host repeats the title every few turns, so it is always near the end. */
const TITLE_BYTES = 32 * 1024;

export const claudeCatalog: Catalog = {
  sessions: ["projects/*/*.jsonl"],
  subagents: ["projects/*/*/subagents/agent-*.jsonl"],
  boundaryBytes: '"subtype":"compact_boundary"',
  origin: (record) =>
    string(record.cwd) ? { cwd: string(record.cwd), subagent: record.isSidechain === true } : undefined,
  title: (transcript) =>
    findLast(
      transcript,
      ['-title"'],
      (record) => string(record.customTitle ?? record.aiTitle) || undefined,
      TITLE_BYTES,
    ),
};
