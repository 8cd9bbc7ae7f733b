import type { OpenFile } from "./bytes.ts";

/** JSON up to this size is parsed as it is. Parsing takes several times a text's size in memory. */
export const LONG_JSON_BYTES = 2 * 1024 * 1024;
const MAX_ABRIDGED_BYTES = 16 * 1024 * 1024;
/** What is kept of each end of a long string: the first of these with which the whole fits. */
const KEPT_BYTES = [480_000, 8000] as const;
/** No secret is a longer word than this, so a longer one may be cut anywhere. */
export const LONGEST_WORD = 4096;
const CHUNK_BYTES = 256 * 1024;
const [SPACE, QUOTE, BACKSLASH, FIRST_LEAD_BYTE] = [0x20, 0x22, 0x5c, 0xc0];

type Bytes = Pick<OpenFile, "read">;
type Range = readonly [start: number, end: number];

const isCuttable = ([start, end]: Range, kept: number): boolean => end - start > 2 * (kept + LONGEST_WORD);

/** Undefined if there is too much besides strings, as with nesting a million deep: each byte of that may be an object. */
function longStrings(file: Bytes, [from, to]: Range): Range[] | undefined {
  const found: Range[] = [];
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  let [start, structure, escaped] = [-1, 0, false];
  for (let position = from; position < to; position += CHUNK_BYTES) {
    const chunk = file.read(buffer.subarray(0, to - position), position);
    for (let index = 0; index < chunk.length; index++) {
      const byte = chunk[index];
      if (start < 0) {
        if (++structure > LONG_JSON_BYTES) return undefined;
        if (byte === QUOTE) start = position + index + 1;
      } else if (escaped || byte === BACKSLASH) escaped = !escaped;
      else if (byte === QUOTE) {
        if (isCuttable([start, position + index], KEPT_BYTES[1])) found.push([start, position + index]);
        start = -1;
      }
    }
  }
  return found;
}

/** The next offset that is not inside a character, an escape or a word, which may be a secret. */
function nextBreak(file: Bytes, position: number): number {
  const index = file
    .read(Buffer.allocUnsafe(LONGEST_WORD), position)
    .findIndex(
      (byte, at, bytes) =>
        byte === SPACE || byte >= FIRST_LEAD_BYTE || (byte === BACKSLASH && at > 0 && bytes[at - 1] !== BACKSLASH),
    );
  return position + (index < 0 ? LONGEST_WORD : index);
}

/** A JSON text without the middles of its long strings, or nothing if it is too large even so. It is never all in memory. */
export function abridge(file: Bytes, from: number, to: number): Buffer | undefined {
  const strings = longStrings(file, [from, to]);
  if (!strings) return undefined;
  for (const kept of KEPT_BYTES) {
    const cuts = strings
      .filter((range) => isCuttable(range, kept))
      .map(([start, end]): Range => [nextBreak(file, start + kept), nextBreak(file, end - kept)]);
    if (cuts.reduce((size, [start, end]) => size - (end - start), to - from) > MAX_ABRIDGED_BYTES) continue;
    const read = (start: number, end: number): Buffer => file.read(Buffer.allocUnsafe(end - start), start);
    // The note has no escapes, so JSON that stands inside the string stays valid too.
    const parts = cuts.flatMap(([start, end], index) => [
      read(cuts[index - 1]?.[1] ?? from, start),
      Buffer.from(` [… ${end - start} bytes cut] `),
    ]);
    return Buffer.concat([...parts, read(cuts.at(-1)?.[1] ?? from, to)]);
  }
  return undefined;
}

/** The same for JSON that is in memory already, such as a hook's payload. */
export function abridgeBytes(bytes: Buffer): Buffer | undefined {
  if (bytes.length <= LONG_JSON_BYTES) return bytes;
  const read = (buffer: Buffer, position: number): Buffer => bytes.subarray(position, position + buffer.length);
  return abridge({ read }, 0, bytes.length);
}
