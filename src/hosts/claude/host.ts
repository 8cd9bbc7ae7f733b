import { basename, join } from "node:path";
import type { Host } from "../host.ts";
import { configDir, environmentOf, readSettings } from "./config.ts";

const sessionFolder = (transcript: string): string => transcript.replace(/\.jsonl$/, "");

export const claude: Host = {
  name: "claude",
  title: "Claude Code",
  configDir,
  // The user's file only. A project's could name a backend command, and nobody has been asked to trust it.
  configuredEnv: () => environmentOf(readSettings(configDir())),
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
  highUsage: async (request) => (await import("./usage.ts")).claudeUsage(request),
  catalog: async () => (await import("./catalog.ts")).claudeCatalog,
  checkInstall: async () => (await import("./install.ts")).checkClaudeInstall(),
};
