import type { Thread } from "../store/home.ts";
import { VERSION } from "../version.ts";

/** What, beside the transcript, anything derived from it depends on. The pattern may itself spell a secret. */
export function derivation(thread: Thread): string {
  const pattern = thread.settings("REDACT");
  // Few set one, and the others need not load node:zlib for it.
  return `${VERSION} ${pattern ? process.getBuiltinModule("node:zlib").crc32(String(pattern)) : ""}`;
}
