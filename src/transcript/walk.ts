import * as v from "valibot";
import type { OpenFile } from "./bytes.ts";
import { openTranscript } from "./compressed.ts";
import type { HostName, OpenReader } from "./event.ts";
import { fingerprint } from "./fingerprint.ts";
import type { Jump, Progress } from "./progress.ts";
import { readSource, type Sink, SourceState, type Walk } from "./source.ts";

const MAX_READINGS = 3;
/** A rewrite moves all that follows its first change, so a few blocks show it. */
const REWRITE_CHECK_BYTES = 64 * 1024;

export interface WalkRequest {
  host: HostName;
  path: string;
  readers: Record<HostName, OpenReader>;
  /** Read no further than this offset. */
  until?: number | undefined;
  /** Where an earlier walk ended. It is used only while the transcript still begins as it did then. */
  from?: Progress | undefined;
  /** Called at the start, and again whenever the walk must start over. `resumed` says whether `from` is used. */
  begin(resumed: boolean): Sink;
}

function canResume({ host, path, readers }: WalkRequest, snapshot: unknown): boolean {
  try {
    readers[host](path, v.parse(SourceState, snapshot).reader, () => {});
    return true;
  } catch {
    return false;
  }
}

function continues(file: OpenFile, end: number, request: WalkRequest): boolean {
  const { host, path, from } = request;
  // A linked transcript that was missing may be back, and its events come first.
  if (!from || from.missing.length > 0) return false;
  const [own] = from.sources;
  const sameFile = own.host === host && own.path === path && from.inode === file.inode;
  const sameStart = sameFile && own.bytes > 0 && own.bytes <= end && fingerprint(file, own.bytes) === from.fingerprint;
  return sameStart && canResume(request, from.reader);
}

function walkFile(request: WalkRequest, file: OpenFile): Progress {
  const { host, path, readers } = request;
  const knownJumps = new Map<string, Jump[]>();
  const end = Math.min(request.until ?? file.size, file.size);
  for (let from = continues(file, end, request) ? request.from : undefined; ; from = undefined) {
    const progress: Progress = structuredClone(from) ?? {
      sources: [{ host, path, relation: "own", bytes: 0, lines: 0, open: false, jumps: [] }],
      inode: file.inode,
      fingerprint: 0,
      reader: undefined,
      understood: 0,
      skipped: 0,
      oversized: 0,
      skippedLately: 0,
      missing: [],
    };
    const walk: Walk = { readers, sink: request.begin(from !== undefined), progress, knownJumps, mustReread: false };
    const snapshot = readSource(walk, 0, file, end, progress.reader);
    if (!walk.mustReread)
      return { ...progress, reader: snapshot, fingerprint: fingerprint(file, progress.sources[0].bytes) };
  }
}

/** Reads a thread's live events in order: its ancestors' first, and none from a rewound branch. They are not redacted. */
export function walkThread(request: WalkRequest): Progress {
  for (let reading = 0; reading < MAX_READINGS; reading++) {
    const file = openTranscript(request.path);
    try {
      const before = fingerprint(file, file.size, REWRITE_CHECK_BYTES);
      const progress = walkFile(reading === 0 ? request : { ...request, from: undefined }, file);
      // Growth does no harm. After a rewrite, what was read is part old and part new.
      if (fingerprint(file, file.size, REWRITE_CHECK_BYTES) === before) return progress;
    } finally {
      file.close();
    }
  }
  throw new Error(`${request.path} is being rewritten while it is read`);
}
