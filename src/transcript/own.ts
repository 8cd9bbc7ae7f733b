/** What the plugin's own use leaves in a transcript. None of it is the user's work. */

/** How one of our skills is typed, in either host. */
export const OWN_SKILL = /^[/$]compact-plus(?::[\w-]+)?(?=\s|$)/;

/** `/compact` with a text, which ranks what is kept. */
export const COMPACT_WITH_FOCUS = /^\s*\/compact\s+(\S[\s\S]*)/;
export const MAX_FOCUS_CHARS = 2000;

const OWN_COMMAND = /compact-plus(?:\.mjs)?["']?\s+(?:recall|show|handoff|doctor|list)\b/;
const OWN_DOCUMENT = /compact-plus[\\/](?:history|state)\.md/;
/** All that stands before our name when we are the program: PowerShell's call operator, Node, and our folder. */
const LAUNCHER = /^(?:& )?(?:(?:"[^"]*|\S*)node(?:\.exe)?"? (?:-\S+ )*)?(?:"[^"]*|'[^']*|(?:\\ |\S)*)$/;

/** Whether a call names one of our commands or documents anywhere. A command line may do other things as well. */
export const isOwnCall = (subject: string): boolean =>
  subject.includes("compact-plus") && (OWN_COMMAND.test(subject) || OWN_DOCUMENT.test(subject));

/** Whether a single command, from its program on, is one of ours. */
export function isOwnProgram(program: string): boolean {
  const start = program.includes("compact-plus") ? program.search(OWN_COMMAND) : -1;
  return start >= 0 && LAUNCHER.test(program.slice(0, start));
}
