import { type Fields, fields, parseJson } from "../text/json.ts";
import { type OpenFile, withFile } from "./bytes.ts";
import { decode, readLines } from "./lines.ts";

/** Most looks end in the first window. The last one bounds what a routine hook can cost. */
const TAIL_WINDOWS = [32 * 1024, 512 * 1024, 8 * 1024 * 1024];
const HEAD_BYTES = 2 * 1024 * 1024;

function* backwards(file: OpenFile, hints: readonly string[], maxBytes: number): Generator<Fields> {
  let end = file.size;
  for (const window of TAIL_WINDOWS.filter((bytes) => bytes <= maxBytes)) {
    const start = Math.max(file.size - window, 0);
    const bytes = file.read(Buffer.allocUnsafe(end - start), start);
    let stop = bytes.length;
    while (stop > 0) {
      const newline = bytes.lastIndexOf(10, stop - 1);
      if (newline < 0 && start > 0) break;
      const line = bytes.subarray(newline + 1, stop);
      if (hints.some((hint) => line.includes(hint))) yield fields(parseJson(decode(line)));
      stop = newline;
    }
    if (start === 0) return;
    end = start + Math.max(stop, 0);
  }
}

function firstPicked<T>(records: Iterable<Fields>, pick: (record: Fields) => T | undefined): T | undefined {
  for (const record of records) {
    const picked = pick(record);
    if (picked !== undefined) return picked;
  }
  return undefined;
}

/** What `pick` makes of the newest record it accepts. `hints` only spare parsing: a line with none is passed over. */
export function findLast<T>(
  path: string,
  hints: readonly string[],
  pick: (record: Fields) => T | undefined,
  maxBytes = Number.POSITIVE_INFINITY,
): T | undefined {
  return withFile(path, (file) => firstPicked(backwards(file, hints, maxBytes), pick));
}

function* forwards(file: OpenFile): Generator<Fields> {
  for (const { bytes } of readLines(file, 0, Math.min(file.size, HEAD_BYTES))) {
    if (bytes) yield fields(parseJson(decode(bytes)));
  }
}

/** What `pick` makes of the first record it accepts, near the start of the file. */
export function findFirst<T>(path: string, pick: (record: Fields) => T | undefined): T | undefined {
  return withFile(path, (file) => firstPicked(forwards(file), pick));
}
