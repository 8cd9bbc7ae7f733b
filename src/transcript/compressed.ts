import { existsSync, readFileSync } from "node:fs";
import { decompress } from "fzstd";
import { type OpenFile, openFile } from "./bytes.ts";

/** Where a transcript is now. Codex compresses cold ones, and leaves a live thread's ancestors that way. */
export function storedPath(path: string): string {
  return existsSync(path) || !existsSync(`${path}.zst`) ? path : `${path}.zst`;
}

export function openTranscript(path: string): OpenFile {
  const stored = storedPath(path);
  if (!stored.endsWith(".zst")) return openFile(stored);
  const bytes = decompress(readFileSync(stored));
  return {
    size: bytes.length,
    inode: 0,
    read(buffer, position) {
      const part = bytes.subarray(position, position + buffer.length);
      buffer.set(part);
      return buffer.subarray(0, part.length);
    },
    close() {},
  };
}
