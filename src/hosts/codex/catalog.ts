import { fields, string } from "../../text/json.ts";
import type { Catalog } from "../host.ts";

export const codexCatalog: Catalog = {
  sessions: ["sessions/**/rollout-*.jsonl{,.zst}", "archived_sessions/**/rollout-*.jsonl{,.zst}"],
  // Theirs lie among the others.
  subagents: [],
  boundaryBytes: '"type":"compacted"',
  origin(record) {
    const meta = fields(record.payload);
    return { cwd: string(meta.cwd), subagent: fields(meta.source).subagent !== undefined };
  },
  title: () => undefined,
};
