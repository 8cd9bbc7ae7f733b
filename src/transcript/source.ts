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
import { handoffLink, handoffTurnsAfter } from "./handoff.ts";
import { Held } from "./held.ts";
import { decode, readLines } from "./lines.ts";
import { isLive, type Jump, type Progress, type Source } from "./progress.ts";

const MAX_SOURCES = 200;

/** `time` is the record's own timestamp, or empty. */
export type Sink = (event: Event, place: Place & { offset: number; time: string }, sources: readonly Source[]) => void;

export const SourceState = v.object({ reader: v.unknown(), handoffTurns: v.number() });

export interface Walk {
  readers: Record<HostName, OpenReader>;
  sink: Sink;
  progress: Progress;
  /** Rewinds that an earlier pass found, by path. */
  knownJumps: Map<string, Jump[]>;
  /** A rewind reached back past events that the sink already has. */
  mustReread: boolean;
}

interface Pending {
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
  const before = v.is(SourceState, snapshot) ? snapshot : undefined;
  let handoffTurns = before?.handoffTurns ?? 0;
  let time = "";

  const held = new Held<Pending>(source.lines + (source.open ? 1 : 0), ({ event, line, offset, time }) => {
    if (walk.mustReread) return;
    if (event.kind === "link") return follow(walk, event.link, source);
    if (source.relation === "handoff" && LEFT_AT_SOURCE.has(event.kind)) return;
    walk.sink(event, { file: index, line, offset, time }, progress.sources);
    handoffTurns = handoffTurnsAfter(event, handoffTurns);
    const link = handoffTurns > 0 ? handoffLink(event) : undefined;
    if (!link) return;
    handoffTurns = 0;
    follow(walk, link, source);
  });

  const reader = walk.readers[source.host](source.path, before?.reader, (event) => {
    const line = source.lines + 1;
    if (event.kind !== "rewind") {
      if (event.kind !== "link" && isDialogue(event)) progress.skippedLately = 0;
      if (source.bytes >= sentBytes && isLive(line, known)) held.push({ event, line, offset: source.bytes, time });
      return;
    }
    const isNew = line > (known.at(-1)?.at ?? 0);
    if (isNew && !(held.rewindTo(event.toLine) && isLive(event.toLine, source.jumps))) walk.mustReread = true;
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
    held.releaseOld(end);
  }
  held.releaseBefore(Number.POSITIVE_INFINITY);
  walk.knownJumps.set(source.path, source.jumps);
  return { reader: reader.snapshot(), handoffTurns };
}
