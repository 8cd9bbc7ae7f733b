import type { Hook } from "./hook.ts";

/** By subcommand: the host's name for the event, and its handler. */
export const HOOKS = {
  precompact: { event: "PreCompact", load: async () => (await import("./precompact.ts")).precompact },
  sessionstart: { event: "SessionStart", load: async () => (await import("./sessionstart.ts")).sessionstart },
  postcompact: { event: "PostCompact", load: async () => (await import("./postcompact.ts")).postcompact },
  userpromptsubmit: {
    event: "UserPromptSubmit",
    load: async () => (await import("./userpromptsubmit.ts")).userpromptsubmit,
  },
  posttooluse: { event: "PostToolUse", load: async () => (await import("./posttooluse.ts")).posttooluse },
  stop: { event: "Stop", load: async () => (await import("./stop.ts")).stop },
} satisfies Record<string, { event: string; load(): Promise<Hook> }>;

export type HookName = keyof typeof HOOKS;

export const isHook = (name: string): name is HookName => Object.hasOwn(HOOKS, name);
