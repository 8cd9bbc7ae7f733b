/** What the plugin's own use leaves in a transcript. None of it is the user's work. */

/** How one of our skills is typed, in either host. */
export const OWN_SKILL = /^[/$]compact-plus(?::[\w-]+)?(?=\s|$)/;

/** `/compact` with a text, which ranks what is kept. */
export const COMPACT_WITH_FOCUS = /^\s*\/compact\s+(\S[\s\S]*)/;
export const MAX_FOCUS_CHARS = 2000;

const OWN_COMMAND =
  /compact-plus(?:\.mjs)?["']?\s+(?:recall|show|handoff|doctor|list)\b|compact-plus[\\/](?:history|state)\.md/;

/** Whether a call runs one of our commands or reads one of our documents. */
export const isOwnCall = (subject: string): boolean => subject.includes("compact-plus") && OWN_COMMAND.test(subject);
