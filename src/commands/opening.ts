import { type Fields, fields, parseJson } from "../text/json.ts";
import { unpackedStart } from "../transcript/compressed.ts";
import { findFirst } from "../transcript/ends.ts";
import { isCompressed } from "../transcript/names.ts";

/** Enough for the header and the first prompt. A list must not unpack every old transcript whole. */
const OPENING_BYTES = 256 * 1024;

/** What `pick` makes of the first record it accepts, near the start of a transcript that may be compressed. */
export function findInOpening<T>(path: string, pick: (record: Fields) => T | undefined): T | undefined {
  if (!isCompressed(path)) return findFirst(path, pick);
  for (const line of unpackedStart(path, OPENING_BYTES).toString().split("\n")) {
    const picked = pick(fields(parseJson(line)));
    if (picked !== undefined) return picked;
  }
  return undefined;
}
