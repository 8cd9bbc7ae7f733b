import * as v from "valibot";
import { type Fields, fields, isFields, parseJson, string } from "../text/json.ts";
import type { OpenFile } from "./bytes.ts";
import { openTranscript } from "./compressed.ts";
import { tuneForRead } from "./engine.ts";
import {
  type Event,
  type HostName,
  isDialogue,
  type Link,
  type OpenReader,
  type Place,
  type Reader,
  type Signal,
} from "./event.ts";
import { asksForHandoff, handoffLink } from "./handoff.ts";
import { decode, readLines } from "./lines.ts";
import { isLive, type Jump, type Progress, type Source } from "./progress.ts";

/** Events wait for this many bytes of transcript, so that a nearby rewind drops them without a second read. */
const REWIND_WINDOW_BYTES = 2 * 1024 * 1024;
const MAX_SOURCES = 200;

/** `time` is the record's own timestamp, or empty. */
export type Sink = (event: Event, place: Place & { offset: number; time: string }, sources: readonly Source[]) => void;

export const Snapshot = v.object({ reader: v.unknown(), handoffAsked: v.boolean() });

export interface Walk {
  readers: Record<HostName, OpenReader>;
  sink: Sink;
  progress: Progress;
  /** Rewinds that an earlier pass found, by path. */
  knownJumps: Map<string, Jump[]>;
  /** A rewind reached back past events that the sink already has. */
  spoiled: boolean;
}

interface Held {
  event: Event | Extract<Signal, { kind: "link" }>;
  line: number;
  offset: number;
  time: string;
}

/** A handoff brings its source's conversation along, but not what only concerned the source's own host. */
const LEFT_AT_SOURCE = new Set<Event["kind"]>(["session", "boundary", "injected", "mode"]);

function follow(walk: Walk, link: Link, from: Source): void {
  const { sources, missing } = walk.progress;
  const earlier = sources.findLast(({ path }) => path === link.path);
  // A second handoff from one source brings what it has gained since the first.
  const isKnown = earlier && (earlier.relation !== "handoff" || earlier.bytes >= link.bytes);
  if (isKnown || sources.length >= MAX_SOURCES) return;
  let file: OpenFile;
  try {
    file = openTranscript(link.path);
  } catch {
    missing.push(link.path);
    return;
  }
  try {
    const source: Source = { ...link, bytes: 0, lines: 0, open: false, jumps: [] };
    if (from.relation === "handoff") source.relation = "handoff";
    const index = sources.push(source) - 1;
    readSource(walk, index, file, Math.min(link.bytes, file.size), undefined, earlier?.bytes);
    walk.sink(
      { kind: "takeover", handoff: link.relation === "handoff" },
      { file: index, line: source.lines, offset: source.bytes, time: "" },
      sources,
    );
  } finally {
    file.close();
  }
}

/** A record that trips the reader must not cost the thread all the others. */
function understands(reader: Reader, record: Fields, line: number): boolean {
  try {
    return reader.read(record, line);
  } catch {
    return false;
  }
}

/** Sends one transcript's live events to the sink, those of linked transcripts in their places. Returns a snapshot. */
export function readSource(
  walk: Walk,
  index: number,
  file: OpenFile,
  to: number,
  snapshot: unknown,
  sentBytes = 0,
): unknown {
  const { progress } = walk;
  const source = progress.sources[index] as Source;
  const known = walk.knownJumps.get(source.path) ?? [];
  const before = v.is(Snapshot, snapshot) ? snapshot : undefined;
  let handoffAsked = before?.handoffAsked ?? false;
  let held: Held[] = [];
  let time = "";
  let releasedLine = source.lines + (source.open ? 1 : 0);

  const release = (beforeOffset: number): void => {
    const kept = held.findIndex(({ offset }) => offset >= beforeOffset);
    for (const { event, line, offset, time } of held.splice(0, kept < 0 ? held.length : kept)) {
      releasedLine = line;
      if (walk.spoiled) continue;
      if (event.kind === "link") {
        follow(walk, event.link, source);
        continue;
      }
      if (source.relation === "handoff" && LEFT_AT_SOURCE.has(event.kind)) continue;
      walk.sink(event, { file: index, line, offset, time }, progress.sources);
      handoffAsked ||= asksForHandoff(event);
      const link = handoffAsked ? handoffLink(event) : undefined;
      if (link) {
        handoffAsked = false;
        follow(walk, link, source);
      }
    }
  };

  const reader = walk.readers[source.host](source.path, before?.reader, (event) => {
    const line = source.lines + 1;
    if (event.kind !== "rewind") {
      if (event.kind !== "link" && isDialogue(event)) progress.skippedLately = 0;
      if (source.bytes >= sentBytes && isLive(line, known)) held.push({ event, line, offset: source.bytes, time });
      return;
    }
    if (line > (known.at(-1)?.at ?? 0)) {
      walk.spoiled ||= event.toLine < releasedLine || !isLive(event.toLine, source.jumps);
      held = held.filter((entry) => entry.line <= event.toLine);
    }
    source.jumps.push({ at: line, to: event.toLine });
  });

  tuneForRead(to - source.bytes);
  for (const { bytes, end, closed } of readLines(file, source.bytes, to)) {
    const text = bytes && decode(bytes);
    const record = text && parseJson(text);
    // A last line that does not parse is still being written.
    if (!closed && !isFields(record)) {
      // If it is all there is, the file may as well be in a format without lines, and must not pass for an empty one.
      if (source.bytes === 0 && text?.trim() !== "") progress.skipped++;
      break;
    }
    time = string(fields(record).timestamp);
    if (isFields(record) && understands(reader, record, source.lines + 1)) progress.understood++;
    else if (text === undefined || text.trim()) {
      progress.skipped++;
      progress[text === undefined ? "oversized" : "skippedLately"]++;
    }
    source.bytes = end;
    source.open = !closed;
    if (closed) source.lines++;
    if (end - (held[0]?.offset ?? end) > 2 * REWIND_WINDOW_BYTES) release(end - REWIND_WINDOW_BYTES);
  }
  release(Number.POSITIVE_INFINITY);
  walk.knownJumps.set(source.path, source.jumps);
  return { reader: reader.snapshot(), handoffAsked };
}
