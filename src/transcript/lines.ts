import type { OpenFile } from "./bytes.ts";

export const MAX_LINE_BYTES = 64 * 1024 * 1024;
const CHUNK_BYTES = 256 * 1024;
const NEWLINE = 10;

export interface Line {
  /** Valid until the next line is asked for. Undefined for a line over the limit. */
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
  // Only the pages that a line reaches are ever touched, so the longest line sets the memory used.
  const buffer = Buffer.allocUnsafeSlow(Math.min(Math.max(to - from, 0), MAX_LINE_BYTES + CHUNK_BYTES));
  let position = from;
  let held = 0;
  let tooLong = false;
  while (position < to) {
    const gained = file.read(buffer.subarray(held, held + Math.min(CHUNK_BYTES, to - position)), position).length;
    if (gained === 0) break;
    const view = buffer.subarray(0, held + gained);
    const base = position - held;
    position += gained;
    let start = 0;
    for (let end = view.indexOf(NEWLINE, held); end >= 0; end = view.indexOf(NEWLINE, start)) {
      yield { bytes: tooLong ? undefined : view.subarray(start, end), end: base + end + 1, closed: true };
      tooLong = false;
      start = end + 1;
    }
    held = view.length - start;
    if (start > 0) view.copyWithin(0, start);
    if (held > MAX_LINE_BYTES) [tooLong, held] = [true, 0];
  }
  if (held > 0 && !tooLong) yield { bytes: buffer.subarray(0, held), end: position, closed: false };
}
