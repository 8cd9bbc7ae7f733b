import { abridge, LONG_JSON_BYTES } from "./abridge.ts";
import type { OpenFile } from "./bytes.ts";

const CHUNK_BYTES = 256 * 1024;
const NEWLINE = 10;

export interface Line {
  /** Valid until the next line is asked for. A long line is abridged, and undefined if it is too large even so. */
  bytes: Buffer | undefined;
  /** The offset after this line. */
  end: number;
  /** False for a last line that has no newline yet. */
  closed: boolean;
}

const decoder = new TextDecoder();

export function decode(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}

/** The lines between two offsets. What the file gains meanwhile waits for the next read. */
export function* readLines(file: OpenFile, from = 0, to = file.size): Generator<Line> {
  const buffer = Buffer.allocUnsafeSlow(Math.min(Math.max(to - from, 0), LONG_JSON_BYTES + CHUNK_BYTES));
  let position = from;
  let lineStart = from;
  let held = 0;
  const lineTo = (end: number, bytes: Buffer): Buffer | undefined =>
    end - lineStart > LONG_JSON_BYTES ? abridge(file, lineStart, end) : bytes;
  while (position < to) {
    const gained = file.read(buffer.subarray(held, held + Math.min(CHUNK_BYTES, to - position)), position).length;
    if (gained === 0) break;
    const view = buffer.subarray(0, held + gained);
    const base = position - held;
    position += gained;
    let start = 0;
    for (let end = view.indexOf(NEWLINE, held); end >= 0; end = view.indexOf(NEWLINE, start)) {
      yield { bytes: lineTo(base + end, view.subarray(start, end)), end: base + end + 1, closed: true };
      start = end + 1;
      lineStart = base + start;
    }
    // Of a long line only the end is sought here.
    held = position - lineStart > LONG_JSON_BYTES ? 0 : view.length - start;
    if (start > 0) view.copyWithin(0, start);
  }
  if (position > lineStart) yield { bytes: lineTo(position, buffer.subarray(0, held)), end: position, closed: false };
}
