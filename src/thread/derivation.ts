import { crc32 } from "node:zlib";
import type { Thread } from "../store/home.ts";
import { VERSION } from "../version.ts";

/** What, beside the transcript, anything derived from it depends on. The pattern may itself spell a secret. */
export function derivation(thread: Thread): string {
  return `${VERSION} ${crc32(String(thread.settings("REDACT") ?? ""))}`;
}
