import { crc32 } from "node:zlib";
import type { OpenFile } from "./bytes.ts";

const BLOCK_BYTES = 16 * 1024;
const COVERED_BYTES = 1024 * 1024;

/**
 * Tells whether a file still begins with the same `length` bytes, at a cost that does not grow with it.
 * It covers every byte up to `covered`, and beyond that evenly spread blocks with the first and the last among them.
 */
export function fingerprint(file: OpenFile, length: number, covered = COVERED_BYTES): number {
  const block = Buffer.allocUnsafe(Math.min(BLOCK_BYTES, length));
  const blocks = Math.ceil(Math.min(covered, length) / BLOCK_BYTES);
  let sum = 0;
  for (let index = 0; index < blocks; index++) {
    const position = Math.floor(((length - block.length) * index) / Math.max(blocks - 1, 1));
    sum = crc32(file.read(block, position), sum);
  }
  return sum;
}
