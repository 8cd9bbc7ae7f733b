/** Conductor drives either host, and puts its own instructions before the user's words. Further on, the user typed the tag. */
const APP_PREAMBLE = /^(?:\s*<(system[_-]instruction)>[\s\S]*?<\/\1>)+/;

export const withoutAppText = (text: string): string => text.replace(APP_PREAMBLE, "").trim();
