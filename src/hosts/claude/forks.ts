import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type Fields, fields, list, parseJson, string } from "../../text/json.ts";
import { withFile } from "../../transcript/bytes.ts";
import { decode, readLines } from "../../transcript/lines.ts";
import type { Context } from "./state.ts";

/**
 * A fork begins with copies of its parent's records: from the last boundary on after `--fork-session`, and all of them
 * after `/branch`. The parent's file is read in their place, since it has the earlier history and the notes name its lines.
 */

const SUMMARY_TRANSCRIPT = /transcript at: (.+\.jsonl)/g;

/** The records that hold `hint`, each with the offset just past it. */
function recordsWith(path: string, hint: string): { uuid: string; end: number }[] {
  return withFile(path, (file) => {
    const found = [];
    for (const { bytes, end } of readLines(file)) {
      if (bytes?.includes(hint)) found.push({ uuid: string(fields(parseJson(decode(bytes))).uuid), end });
    }
    return found;
  });
}

export function endOfRecord(path: string, uuid: string): number | undefined {
  return recordsWith(path, uuid).find((record) => record.uuid === uuid)?.end;
}

/** Finding the record also proves that this is the right file. */
function linkUpTo({ path, emit }: Context, parent: string, uuid: string): boolean {
  const usable = uuid !== "" && parent.endsWith(".jsonl") && parent !== path && existsSync(parent);
  const bytes = usable ? endOfRecord(parent, uuid) : undefined;
  if (bytes !== undefined) emit({ kind: "link", link: { host: "claude", path: parent, bytes, relation: "ancestor" } });
  return bytes !== undefined;
}

const beside = ({ path }: Context, name: string): string => join(dirname(path), basename(name));

export function noteOpeningBoundary({ state }: Context, record: Fields): void {
  state.forkBoundary = string(record.uuid);
  state.copied = list(fields(fields(record.compactMetadata).preservedMessages).uuids).map(string);
}

/** Links the parent that the summary after an opening boundary names. */
export function linkParent(context: Context, summary: string): void {
  const { state } = context;
  const boundary = state.forkBoundary;
  if (boundary === undefined) return;
  state.forkBoundary = undefined;
  const named = [...summary.matchAll(SUMMARY_TRANSCRIPT)].at(-1)?.[1] ?? "";
  const linked =
    !state.branched && (linkUpTo(context, beside(context, named), boundary) || linkUpTo(context, named, boundary));
  // With no parent to read, the copies are all that is left of those records.
  if (!linked) state.copied = [];
}

/** Whether the record was already read from the parent's file. */
export function isCopy(context: Context, record: Fields): boolean {
  const { state, path } = context;
  const parent = string(fields(record.forkedFrom).sessionId);
  if (!parent) return state.forkBoundary === undefined && state.copied.includes(string(record.uuid));
  state.branched ??= linkUpTo(
    context,
    beside(context, `${parent}.jsonl`),
    recordsWith(path, '"forkedFrom":{').at(-1)?.uuid ?? "",
  );
  return state.branched;
}
