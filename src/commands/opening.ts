import { Decompress } from "fzstd";
import { type Fields, fields, parseJson } from "../text/json.ts";
import { withFile } from "../transcript/bytes.ts";
import { findFirst } from "../transcript/ends.ts";

const PACKED_CHUNK_BYTES = 4096;
/** Enough for the header and the first prompt. A list must not unpack every old transcript whole. */
const OPENING_BYTES = 256 * 1024;

function unpackedOpening(path: string): string {
  return withFile(path, (file) => {
    const blocks: Uint8Array[] = [];
    let unpacked = 0;
    const stream = new Decompress((block) => {
      blocks.push(block);
      unpacked += block.length;
    });
    for (let position = 0; position < file.size && unpacked < OPENING_BYTES; position += PACKED_CHUNK_BYTES)
      stream.push(file.read(Buffer.alloc(PACKED_CHUNK_BYTES), position));
    return Buffer.concat(blocks).toString();
  });
}

/** What `pick` makes of the first record it accepts, near the start of a transcript that may be compressed. */
export function findInOpening<T>(path: string, pick: (record: Fields) => T | undefined): T | undefined {
  if (!path.endsWith(".zst")) return findFirst(path, pick);
  for (const line of unpackedOpening(path).split("\n")) {
    const picked = pick(fields(parseJson(line)));
    if (picked !== undefined) return picked;
  }
  return undefined;
}
