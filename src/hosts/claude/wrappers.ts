/** Blocks that the host or an editor adds around what was typed. */
const WRAPPERS = ["system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics"];

/** A file quoted in the wrapper may hold the closing tag too. With none at all, the user only mentioned the tag. */
function afterWrapper(part: string, tag: string): string {
  const end = part.lastIndexOf(`</${tag}>`);
  return end < 0 ? `<${tag}>${part}` : part.slice(end + `</${tag}>`.length);
}

export function withoutWrappers(text: string): string {
  let rest = text;
  for (const tag of rest.includes("</") ? WRAPPERS : []) {
    const [before = "", ...wrapped] = rest.split(`<${tag}>`);
    rest = before + wrapped.map((part) => afterWrapper(part, tag)).join("");
  }
  return rest.trim();
}
