import { existsSync, readFileSync, renameSync } from "node:fs";
import * as v from "valibot";
import { messageOf } from "../text/errors.ts";
import { fields, number, parseJson } from "../text/json.ts";
import { withFile } from "../transcript/bytes.ts";
import { decode } from "../transcript/lines.ts";
import { writeAtomic } from "./files.ts";
import type { Home } from "./home.ts";

/** Raise it with any change that an earlier release could misread, and migrate in `readStored`. */
export const FORMAT = 1;

/** A stored value, or nothing if there is none that this release can use. A damaged file is set aside. */
export function readStored<T>(
  home: Pick<Home, "log">,
  path: string,
  schema: v.GenericSchema<unknown, T>,
): T | undefined {
  if (!existsSync(path)) return undefined;
  try {
    const stored = fields(parseJson(decode(readFileSync(path))));
    if ((number(stored.format) ?? 0) > FORMAT) return undefined;
    const parsed = v.safeParse(schema, stored.data, { abortEarly: true });
    if (stored.format === FORMAT && parsed.success) return parsed.output;
    renameSync(path, `${path}.damaged`);
    home.log(`${path} was damaged and is set aside as .damaged; it will be rebuilt`);
  } catch (error) {
    home.log(`could not read ${path}: ${messageOf(error)}`);
  }
  return undefined;
}

/** Throws if a later release wrote the file. We put the format first, so the file's start tells. */
export function requireOwnFormat(path: string): void {
  if (!existsSync(path)) return;
  const start = withFile(path, (file) => decode(file.read(Buffer.allocUnsafe(64), 0)));
  const format = Number(/"format":\s*(\d+)/.exec(start)?.[1] ?? 0);
  if (format > FORMAT) throw new Error(`${path} has the newer format ${format} and is left alone; update compact-plus`);
}

export function writeStored(path: string, data: unknown, durable = false): void {
  requireOwnFormat(path);
  writeAtomic(path, JSON.stringify({ format: FORMAT, data }), durable);
}
