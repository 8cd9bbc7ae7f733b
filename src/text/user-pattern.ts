/**
 * The user's own patterns to redact: that of the host at hand, and another host's if the thread builds on one of its.
 * Apart from `clean`, so that setting them does not load the redactor.
 */
export const userPatterns: { current: RegExp[] } = { current: [] };

export function usePattern(pattern: RegExp | undefined): void {
  userPatterns.current = pattern ? [pattern] : [];
}

export function addPattern(pattern: RegExp | undefined): void {
  if (pattern && !userPatterns.current.some((known) => String(known) === String(pattern)))
    userPatterns.current.push(pattern);
}
