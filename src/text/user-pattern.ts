/** The user's own pattern to redact. Apart from `clean`, so that setting it does not load the redactor. */
export const userPattern: { current: RegExp | undefined } = { current: undefined };
