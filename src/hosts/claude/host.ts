import { basename, join } from "node:path";
import { fields, string } from "../../text/json.ts";
import type { Host } from "../host.ts";
import { configDir, readSettings } from "./config.ts";

const sessionFolder = (transcript: string): string => transcript.replace(/\.jsonl$/, "");

export const claude: Host = {
  name: "claude",
  title: "Claude Code",
  configDir,
  // The user's file only. A project's could name a backend command, and nobody has been asked to trust it.
  configuredEnv: () =>
    Object.fromEntries(
      Object.entries(fields(readSettings(configDir()).env)).map(([name, value]) => [
        name,
        string(value) || String(value),
      ]),
    ),
  callerVariable: "CLAUDE_CODE_SESSION_ID",
  subagentTranscript: (told, agentId) =>
    basename(told) === `agent-${agentId}.jsonl`
      ? told
      : join(sessionFolder(told), "subagents", `agent-${agentId}.jsonl`),
  threadIdOf: (transcript) => basename(transcript, ".jsonl").replace(/^agent-/, ""),
  startsAfterBoundary: false,
  transcriptLagMs: 130,
  handlerChars: 10_000,
  keptPromptBytes: 0,
  needsAncestors: false,
  readableFolder: (transcript) =>
    transcript.endsWith(".jsonl") ? join(sessionFolder(transcript), "compact-plus") : undefined,
  liveEnd: async (transcript, promptId) => (await import("./unrecorded.ts")).unrecordedRewind(transcript, promptId),
  defaultBackends: { primary: "claude:sonnet", fallback: "claude:haiku" },
  thresholdSetting: "WARN_THRESHOLD",
  usage: async (request) => (await import("./usage.ts")).claudeUsage(request),
  catalog: async () => (await import("./catalog.ts")).claudeCatalog,
  checkInstall: async () => (await import("./install.ts")).checkClaudeInstall(),
};
