import * as v from "valibot";
import type { Thread } from "../store/home.ts";
import { readStored } from "../store/stored.ts";
import { VERSION } from "../version.ts";

/** What, beside the transcript, anything derived from it depends on. The pattern may itself spell a secret. */
export function derivation(thread: Thread): string {
  const pattern = thread.settings("REDACT");
  // Few set one, and the others need not load node:zlib for it.
  return `${VERSION} ${pattern ? process.getBuiltinModule("node:zlib").crc32(String(pattern)) : ""}`;
}

/** A file from another release, or made under other settings, is not damaged. It is rebuilt from the transcript. */
export function readDerived<T>(
  thread: Thread,
  path: string,
  schema: v.GenericSchema<unknown, T>,
  current = derivation(thread),
): T | undefined {
  const Current = v.pipe(
    v.looseObject({ derivation: v.string() }),
    v.transform((stored): unknown => (stored.derivation === current ? stored : undefined)),
    v.optional(schema),
  );
  return readStored(thread, path, Current);
}
