import { existsSync, renameSync, statSync } from "node:fs";
import * as v from "valibot";
import { codeOf, messageOf } from "../text/errors.ts";
import { type Fields, fields, number, parseJson } from "../text/json.ts";
import { withFile } from "../transcript/bytes.ts";
import { decode } from "../transcript/lines.ts";
import { writeAtomic } from "./files.ts";
import type { Home } from "./home.ts";

/** Raise it with any change that an earlier release could misread, and migrate in `readStored`. */
export const FORMAT = 1;

/** A folder or a pipe in a file's place reads as empty, and so as damaged. */
function textOf(path: string, maxBytes = Number.POSITIVE_INFINITY): string {
  if (!statSync(path).isFile()) return "";
  return withFile(path, (file) => decode(file.read(Buffer.allocUnsafe(Math.min(file.size, maxBytes)), 0)));
}

/** What a file holds, unchecked. It changes nothing, so it suits a file that may not be ours. */
export const peekStored = (path: string): Fields => fields(parseJson(textOf(path)));

/** A stored value, or nothing if there is none that this release can use. A damaged file is set aside. */
export function readStored<T>(
  home: Pick<Home, "log">,
  path: string,
  schema: v.GenericSchema<unknown, T>,
): T | undefined {
  if (!existsSync(path)) return undefined;
  try {
    const stored = peekStored(path);
    if ((number(stored.format) ?? 0) > FORMAT) return undefined;
    const parsed = v.safeParse(schema, stored.data, { abortEarly: true });
    if (stored.format === FORMAT && parsed.success) return parsed.output;
    renameSync(path, `${path}.damaged`);
    home.log(`${path} was damaged and is set aside as .damaged; it will be rebuilt`);
  } catch (error) {
    // Another hook may have set it aside first.
    if (codeOf(error) !== "ENOENT") home.log(`could not read ${path}: ${messageOf(error)}`);
  }
  return undefined;
}

/** Zero if the file names none. We put the format first, so the file's start tells. */
export function formatOf(path: string): number {
  return existsSync(path) ? Number(/"format":\s*(\d+)/.exec(textOf(path, 64))?.[1] ?? 0) : 0;
}

/** Throws if a later release wrote the file. */
export function requireOwnFormat(path: string): void {
  const format = formatOf(path);
  if (format > FORMAT) throw new Error(`${path} has the newer format ${format} and is left alone; update compact-plus`);
}

export function writeStored(path: string, data: unknown, durable = false): void {
  requireOwnFormat(path);
  writeAtomic(path, JSON.stringify({ format: FORMAT, data }), durable);
}
