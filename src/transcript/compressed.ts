import { existsSync } from "node:fs";
import { Decompress } from "fzstd";
import { type OpenFile, openFile, withFile } from "./bytes.ts";
import { COMPRESSED, isCompressed } from "./names.ts";

/** Small, since a few bytes may unpack to a whole block. */
const PACKED_CHUNK_BYTES = 1024;
/** A transcript up to this size is unpacked once. A larger one is unpacked again whenever a read goes further back. */
const HELD_BYTES = 32 * 1024 * 1024;

/** Where a transcript is now. Codex compresses cold ones, and leaves a live thread's ancestors that way. */
export function storedPath(path: string): string {
  return existsSync(path) || !existsSync(path + COMPRESSED) ? path : path + COMPRESSED;
}

interface Block {
  start: number;
  bytes: Uint8Array;
}

function* blocksOf(packed: OpenFile): Generator<Block, undefined> {
  const ready: Uint8Array[] = [];
  const stream = new Decompress((bytes) => ready.push(bytes));
  let start = 0;
  for (let position = 0; position < packed.size; position += PACKED_CHUNK_BYTES) {
    const last = position + PACKED_CHUNK_BYTES >= packed.size;
    stream.push(packed.read(Buffer.alloc(PACKED_CHUNK_BYTES), position), last);
    for (const bytes of ready.splice(0)) {
      yield { start, bytes };
      start += bytes.length;
    }
  }
}

function unpacked(packed: OpenFile): OpenFile {
  let blocks = blocksOf(packed);
  let held: Block[] = [];
  let reached = 0;
  const unpackTo = (end: number): void => {
    while (reached < end) {
      const block = blocks.next().value;
      if (!block) return;
      reached = block.start + block.bytes.length;
      held.push(block);
      while (reached - (held[1]?.start ?? reached) > HELD_BYTES) held.shift();
    }
  };
  unpackTo(Number.POSITIVE_INFINITY);
  return {
    ...packed,
    size: reached,
    read(buffer, position) {
      if (position < (held[0]?.start ?? 0)) [blocks, held, reached] = [blocksOf(packed), [], 0];
      const end = position + buffer.length;
      unpackTo(end);
      for (const { start, bytes } of held) {
        if (start >= end || start + bytes.length <= position) continue;
        buffer.set(bytes.subarray(Math.max(position - start, 0), end - start), Math.max(start - position, 0));
      }
      return buffer.subarray(0, Math.max(reached - position, 0));
    },
  };
}

/** At least the first `bytes` of a compressed transcript, without unpacking the rest. */
export function unpackedStart(path: string, bytes: number): Buffer {
  return withFile(path, (packed) => {
    const blocks: Uint8Array[] = [];
    for (const block of blocksOf(packed)) {
      if (block.start >= bytes) break;
      blocks.push(block.bytes);
    }
    return Buffer.concat(blocks);
  });
}

export function openTranscript(path: string): OpenFile {
  const stored = storedPath(path);
  const file = openFile(stored);
  try {
    return isCompressed(stored) ? unpacked(file) : file;
  } catch (error) {
    file.close();
    throw new Error(`${stored} cannot be unpacked`, { cause: error });
  }
}
