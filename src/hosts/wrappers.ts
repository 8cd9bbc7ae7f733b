/** Conductor drives either host, and puts its own instructions into the user's message. */
export const APP_WRAPPERS = ["system_instruction", "system-instruction"];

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
