import type { BackendCall } from "../notes/backend/run.ts";
import { systemPrompt } from "../notes/prompt.ts";
import { type Home, isSubagent, type Thread } from "../store/home.ts";

export function configuredBackends({ settings, host }: Home): string[] {
  const { primary, fallback } = host.defaultBackends;
  return [settings("PRIMARY_BACKEND") ?? primary, settings("FALLBACK_BACKEND") ?? fallback].filter(Boolean);
}

/** The backends that are asked for this thread's notes, in order. */
export function backendsOf(thread: Thread): string[] {
  return isSubagent(thread) && !thread.settings("SUBAGENT_NOTES") ? [] : configuredBackends(thread);
}

/** The part of a backend's call that the settings decide. */
export function callSettings({
  settings,
  env,
}: Home): Pick<BackendCall, "systemPrompt" | "maxOutputTokens" | "timeoutSeconds" | "env"> {
  return {
    systemPrompt: systemPrompt(settings("MAX_OUTPUT_TOKENS"), settings("TWO_PASS")),
    maxOutputTokens: settings("MAX_OUTPUT_TOKENS"),
    timeoutSeconds: settings("BACKEND_TIMEOUT"),
    env,
  };
}
