import { basename, join } from "node:path";
import { readHostFile } from "../files.ts";
import type { Host } from "../host.ts";
import { configDir } from "./config.ts";

/** A reverted thread's file has a second id after the thread's own. */
const THREAD_ID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/;

export const codex: Host = {
  name: "codex",
  title: "Codex",
  configDir,
  configuredEnv: () => ({ ...process.getBuiltinModule("node:util").parseEnv(readHostFile(join(configDir(), ".env"))) }),
  callerVariable: "CODEX_THREAD_ID",
  subagentTranscript: (told) => told,
  threadIdOf: (transcript) => THREAD_ID.exec(basename(transcript))?.[0] ?? basename(transcript, ".jsonl"),
  startsAfterBoundary: true,
  transcriptLagMs: 0,
  // Our handlers turn the limit off with `additionalContextLimit`.
  handlerChars: Number.POSITIVE_INFINITY,
  keptPromptBytes: 80_000,
  needsAncestors: true,
  readableFolder: () => undefined,
  liveEnd: async () => undefined,
  // A second try on the same model and provider would fail as the first did, so there is no fallback.
  defaultBackends: { primary: "codex", fallback: "" },
  thresholdSetting: "CODEX_WARN_THRESHOLD",
  highUsage: async (request) => (await import("./usage.ts")).codexUsage(request),
  catalog: async () => (await import("./catalog.ts")).codexCatalog,
  checkInstall: async () => (await import("./install.ts")).checkCodexInstall(),
};
