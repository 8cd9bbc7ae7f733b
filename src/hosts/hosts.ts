import { resolve } from "node:path";
import { findFirst } from "../transcript/ends.ts";
import type { HostName } from "../transcript/event.ts";
import { claude } from "./claude/host.ts";
import { codex } from "./codex/host.ts";
import type { Host } from "./host.ts";

export const HOSTS: Record<HostName, Host> = { claude, codex };

/** The host that COMPACT_PLUS_RUNTIME names. */
function chosenHost(): Host | undefined {
  const name = process.env.COMPACT_PLUS_RUNTIME?.trim().toLowerCase();
  return Object.values(HOSTS).find((host) => name?.startsWith(host.name));
}

/** No host set a plugin root, so a person ran the hook. */
export function isByHand(): boolean {
  return !process.env.CLAUDE_PLUGIN_ROOT && !process.env.PLUGIN_ROOT;
}

/** The host that runs this hook. Both set CLAUDE_PLUGIN_ROOT; a PLUGIN_ROOT that differs was inherited from elsewhere. */
export function callingHost(): Host {
  const { PLUGIN_ROOT: own, CLAUDE_PLUGIN_ROOT: shared = own } = process.env;
  return chosenHost() ?? (own && shared && resolve(own) === resolve(shared) ? codex : claude);
}

/** The host that wrote a transcript. */
export function hostOf(transcript: string): Host {
  if (transcript.endsWith(".zst")) return codex;
  const writer = findFirst(transcript, (record) => {
    if ("payload" in record || "role" in record) return codex;
    return "uuid" in record || "sessionId" in record || record.type === "user" ? claude : undefined;
  });
  return chosenHost() ?? writer ?? claude;
}
