import type { Place } from "./event.ts";
import { transcriptName } from "./names.ts";

/** A short name for a transcript. The end of its id, since ids that were made close in time begin alike. */
export function fileLabel(path: string): string {
  return transcriptName(path)
    .replace(/\.jsonl$/, "")
    .replace(/\W/g, "")
    .slice(-8);
}

/** `[L123]`, or `[1f3a09c2:L123]` for a line of a linked transcript. */
export function lineMark({ file, line }: Place, sources: readonly { path: string }[]): string {
  return file === 0 ? `[L${line}]` : `[${fileLabel(sources[file]?.path ?? "")}:L${line}]`;
}
