import type { HostName, OpenReader } from "../transcript/event.ts";
import { openClaudeReader } from "./claude/reader.ts";
import { openCodexReader } from "./codex/reader.ts";

/** Apart from `Host`, so that routine hooks do not load them. A thread may need both: a handoff can cross hosts. */
export const readers: Record<HostName, OpenReader> = { claude: openClaudeReader, codex: openCodexReader };
