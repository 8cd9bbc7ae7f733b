import { type Home, isSubagent, type Thread } from "../store/home.ts";

export function configuredBackends({ settings, host }: Home): string[] {
  const { primary, fallback } = host.defaultBackends;
  return [settings("PRIMARY_BACKEND") ?? primary, settings("FALLBACK_BACKEND") ?? fallback].filter(Boolean);
}

/** The backends that are asked for this thread's notes, in order. */
export function backendsOf(thread: Thread): string[] {
  return isSubagent(thread) && !thread.settings("SUBAGENT_NOTES") ? [] : configuredBackends(thread);
}
