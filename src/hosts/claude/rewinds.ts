import { type Fields, fields, string } from "../../text/json.ts";
import type { Context } from "./state.ts";

/**
 * Rewound records stay in the file, and the next prompt names an earlier parent. Only prompts and boundaries are
 * checked: other records leave the chain for harmless reasons, such as parallel tool calls.
 */

/** A turn's closing records, any of which a later prompt may go on from. */
const ANCHORS_PER_TURN = 4;
const RECENT_RECORDS = 16;
/** About 1,500 turns, far more than a host's menu offers. */
const MAX_ANCHOR_CHARS = 120_000;

const key = (uuid: string): string => uuid.slice(-12);

function lineOf({ state }: Context, uuid: string): number | undefined {
  if (!uuid) return undefined;
  const recent = state.recent.findLast(([id]) => id === uuid);
  if (recent) return recent[1];
  const needle = ` ${key(uuid)}:`;
  const index = state.anchors.lastIndexOf(needle);
  return index < 0
    ? undefined
    : Number.parseInt(state.anchors.slice(index + needle.length, index + needle.length + 12), 10);
}

function goOnFrom(context: Context, line: number | undefined): void {
  if (line === undefined || line >= context.state.promptLine) return;
  context.emit({ kind: "rewind", toLine: line });
  context.state.promptLine = line;
}

export function trackRecord({ state, line }: Context, record: Fields): void {
  if (typeof record.uuid !== "string") return;
  state.linked ||= typeof record.parentUuid === "string" && state.rootSession === string(record.sessionId);
  if (state.recent.push([record.uuid, line]) > RECENT_RECORDS) state.recent.shift();
}

export function trackPrompt(context: Context, record: Fields): void {
  const { state } = context;
  const session = string(record.sessionId);
  const fromTheTop = record.parentUuid === null && state.linked && session === state.rootSession;
  goOnFrom(context, fromTheTop ? 0 : lineOf(context, string(record.parentUuid)));
  state.rootSession ??= session;
  state.promptLine = context.line;
  for (const [uuid, line] of state.recent.slice(-ANCHORS_PER_TURN)) state.anchors += ` ${key(uuid)}:${line}`;
  if (state.anchors.length > MAX_ANCHOR_CHARS) state.anchors = state.anchors.slice(-MAX_ANCHOR_CHARS / 2);
}

export function trackBoundary(context: Context, record: Fields): void {
  const metadata = fields(record.compactMetadata);
  // "Summarize from here" names an earlier parent too, but the turns after it were summarised, not undone.
  if (metadata.messagesSummarized !== undefined) return;
  // The logical parent can be a record that was never written.
  const tail = string(fields(metadata.preservedSegment).tailUuid);
  goOnFrom(context, lineOf(context, string(record.logicalParentUuid)) ?? lineOf(context, tail));
}

/** Only a rewind through the SDK is recorded as it happens. */
export function trackLeaf(context: Context, record: Fields): void {
  if (record.rewound === true)
    goOnFrom(context, record.leafUuid === null ? 0 : lineOf(context, string(record.leafUuid)));
}
