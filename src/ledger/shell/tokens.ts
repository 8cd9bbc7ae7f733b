/** Cuts a command line into operators, brackets and the text between, so that nothing in quotes is taken for syntax. */

/** Strings that nothing nests in: PowerShell's here-strings, `$'…'`, `'…'`, a plain `"…"` and backticks. */
const STRING = /@(["'])\r?\n[\s\S]*?\n\1@|\$'(?:[^'\\]|\\[\s\S])*'|'[^']*'|"[^"\\$]*"|`[^`\n]*`/;
const BARE = /(?<!\S)#.*|\\[\s\S]|>&|&>|&&|\|[|&]?|[^"'`\\;|&\n>(){}#$@]+|[\s\S]/;
const OUTSIDE_QUOTES = new RegExp(`${STRING.source}|${BARE.source}`, "y");
const WITHIN_QUOTES = /[^"\\$]+|\\[\s\S]|\$\(|[\s\S]/y;

export const isQuoted = (token: string): boolean => /^[$@]?["']/.test(token);

export function tokensOf(line: string): string[] {
  const tokens: string[] = [];
  /** What closes each open quote, and each substitution within one. */
  const closers: string[] = [];
  let [start, end] = [0, 0];
  while (end < line.length) {
    const closer = closers.at(-1);
    const pattern = closer === '"' ? WITHIN_QUOTES : OUTSIDE_QUOTES;
    pattern.lastIndex = end;
    const token = pattern.exec(line)?.[0] ?? line.slice(end);
    end += token.length;
    if (token === closer) closers.pop();
    else if (token === '"' || (token === "'" && closer !== '"')) closers.push(token);
    else if (token === "$(" || (token === "(" && closer === ")")) closers.push(")");
    if (closers.length > 0) continue;
    tokens.push(line.slice(start, end));
    start = end;
  }
  if (closers.length === 0) return tokens;
  // A quote was left open, so any before it may have been paired wrongly.
  const first = tokens.findIndex(isQuoted);
  const sound = first < 0 ? tokens : tokens.slice(0, first);
  return [...sound, line.slice(sound.join("").length)];
}
