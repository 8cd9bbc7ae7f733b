/**
 * Tolerant access to a host's records. Neither host promises a format, so a field of an unexpected type reads as absent
 * and the rest of its record still counts.
 */
export type Fields = Readonly<Record<string, unknown>>;

const NO_FIELDS: Fields = {};
const MAX_DEPTH = 8;

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function fields(value: unknown): Fields {
  return isFields(value) ? value : NO_FIELDS;
}

export function list(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}

export function string(value: unknown): string {
  return typeof value === "string" ? value : "";
}

export function number(value: unknown): number | undefined {
  return typeof value === "number" && Number.isFinite(value) ? value : undefined;
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The text of a message's content, be it a string or a list of blocks. */
export function contentText(content: unknown): string {
  if (typeof content === "string") return content;
  return list(content)
    .map((block) => string(fields(block).text))
    .filter(Boolean)
    .join("\n");
}

/** Any data as `key: value` lines, with its strings unescaped so that they can be searched and redacted. */
export function flatten(value: unknown, depth = 0): string {
  if (typeof value !== "object" || value === null) return String(value ?? "");
  if (depth >= MAX_DEPTH) return "[nested too deeply]";
  if (Array.isArray(value)) return value.map((item) => flatten(item, depth + 1)).join("\n");
  return Object.entries(value)
    .map(([key, item]) => `${key}: ${flatten(item, depth + 1)}`)
    .join("\n");
}

/** What stands in the first `<tag>` of a text. */
export function tagged(text: string, tag: string): string | undefined {
  const start = text.indexOf(`<${tag}>`);
  const end = start < 0 ? -1 : text.indexOf(`</${tag}>`, start);
  return end < 0 ? undefined : text.slice(start + tag.length + 2, end).trim();
}
