/** Conductor drives either host, and puts its own instructions before the user's words. Further on, the user typed the tag. */
const APP_PREAMBLE = /^(?:\s*<(system[_-]instruction)>[\s\S]*?<\/\1>)+/;

export const withoutAppText = (text: string): string => text.replace(APP_PREAMBLE, "").trim();

/** A file quoted in the wrapper may hold the closing tag too. With none at all, the user only mentioned the tag. */
function afterWrapper(part: string, tag: string): string {
  const end = part.lastIndexOf(`</${tag}>`);
  return end < 0 ? `<${tag}>${part}` : part.slice(end + `</${tag}>`.length);
}

export function withoutWrappers(text: string, tags: readonly string[]): string {
  let rest = text;
  for (const tag of rest.includes("</") ? tags : []) {
    const [before = "", ...wrapped] = rest.split(`<${tag}>`);
    rest = before + wrapped.map((part) => afterWrapper(part, tag)).join("");
  }
  return rest.trim();
}
