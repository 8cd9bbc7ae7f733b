import { join } from "node:path";
import { HOSTS } from "../hosts/hosts.ts";
import { areLive, inherited, type Notes, nameOf } from "../notes/notes.ts";
import { storeRoot, THREAD_ID, type Thread } from "../store/home.ts";
import { storedNotes } from "../store/notes.ts";
import { withFile } from "../transcript/bytes.ts";
import { storedPath } from "../transcript/compressed.ts";
import { fingerprint } from "../transcript/fingerprint.ts";
import { isCompressed } from "../transcript/names.ts";
import type { Progress, Source } from "../transcript/progress.ts";

function folderOf(thread: Thread, source: Source): string | undefined {
  const host = HOSTS[source.host];
  const id = host.threadIdOf(source.path);
  if (!THREAD_ID.test(id)) return undefined;
  return join(host === thread.host ? thread.root : storeRoot(host, { ...host.configuredEnv(), ...process.env }), id);
}

function fitsTranscript({ covers, origin }: Notes, own: Source): boolean {
  if (covers[0]?.name !== nameOf(own) || isCompressed(storedPath(own.path))) return true;
  return withFile(
    own.path,
    (file) => origin.bytes <= file.size && fingerprint(file, origin.bytes) === origin.fingerprint,
  );
}

/** The thread's own folder, then those of the threads that it builds on. */
export function notesFolders(thread: Thread, [, ...linked]: readonly Source[]): string[] {
  return [...new Set([thread.folder, ...linked.flatMap((source) => folderOf(thread, source) ?? [])])];
}

/** The newest notes that describe the thread as it now is: its own, else those of a thread that it builds on. */
export function readNotes(thread: Thread, { sources }: Progress): Notes | undefined {
  const [own] = sources;
  for (const folder of notesFolders(thread, sources)) {
    for (const notes of storedNotes(thread, folder))
      if (areLive(notes, sources) && fitsTranscript(notes, own)) return inherited(notes, own);
  }
  return undefined;
}
