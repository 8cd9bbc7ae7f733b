import type { Fields } from "../text/json.ts";
import type { HostName } from "../transcript/event.ts";

/** How full a thread's context is. */
export interface Usage {
  /** On the scale that the host shows its user. */
  percent: number;
  /** Tokens used, as a share of those at which the host compacts by itself. Zero if it never does. */
  ofCompactionPoint: number;
}

export interface UsageRequest {
  id: string;
  transcript: string;
  /** The user's CONTEXT_WINDOW. */
  windowSetting: number | undefined;
  /** What the host last told a hook, for hosts that keep it out of the transcript. */
  reported: () => { window: number; model: string } | undefined;
  /** Whether a usage is worth a warning. It nearly never is, and a host then need not make sure of it. */
  isHigh(usage: Usage): boolean;
}

/** Where a host keeps its sessions, and the little that a list needs of each. */
export interface Catalog {
  /** Glob patterns under the configuration folder. */
  sessions: string[];
  subagents: string[];
  /** Bytes that stand once in each boundary's line. Inside a message, JSON would have escaped their quotes. */
  boundaryBytes: string;
  /** The project, from the first record that names it. */
  origin(record: Fields): { cwd: string; subagent: boolean } | undefined;
  /** A name that the user or the host gave the session. */
  title(transcript: string): string | undefined;
}

export interface Finding {
  level: "ok" | "note" | "problem";
  text: string;
  fix?: string;
}

/** All that differs between hosts. What only some hooks or commands need is loaded when they ask. */
export interface Host {
  name: HostName;
  title: string;
  configDir(): string;
  /** The variables that the host would hand its hooks from its own files. */
  configuredEnv(): NodeJS.ProcessEnv;
  /** The variable that holds the thread's id in the agent's shell. */
  callerVariable: string;
  /** A subagent's own transcript, given the one that its hooks are told of. */
  subagentTranscript(told: string, agentId: string): string;
  threadIdOf(transcript: string): string;
  /** Whether SessionStart(compact) comes after the boundary is written and PostCompact has run. */
  startsAfterBoundary: boolean;
  /** How long the transcript may trail the conversation at PreCompact. */
  transcriptLagMs: number;
  /** The most that one handler may inject. */
  handlerChars: number;
  /** The newest prompts that the host keeps through a compaction by itself. */
  keptPromptBytes: number;
  /** Whether a transcript is incomplete without its ancestors. */
  needsAncestors: boolean;
  /** A folder that the agent may read without asking, if the store is not one. */
  readableFolder(transcript: string): string | undefined;
  /** Where the live conversation ends, if the transcript does not show a rewind yet. */
  liveEnd(transcript: string, promptId: string): Promise<number | undefined>;
  defaultBackends: { primary: string; fallback: string };
  thresholdSetting: "WARN_THRESHOLD" | "CODEX_WARN_THRESHOLD";
  /** The thread's usage, if it is known and high. */
  highUsage(request: UsageRequest): Promise<Usage | undefined>;
  catalog(): Promise<Catalog>;
  checkInstall(): Promise<Finding[]>;
}
