import { statSync } from "node:fs";
import { join } from "node:path";
import { readers } from "../hosts/readers.ts";
import { notesVersions } from "../store/notes.ts";
import { clean } from "../text/clean.ts";
import { oneLine, shorten } from "../text/shorten.ts";
import { usePattern } from "../text/user-pattern.ts";
import { withFile } from "../transcript/bytes.ts";
import { isCompressed } from "../transcript/names.ts";
import { OWN_SKILL } from "../transcript/own.ts";
import { findInOpening } from "./opening.ts";
import { age, size, table } from "./output.ts";
import type { Origin, Session } from "./sessions.ts";

/** Counting compactions means reading every byte, so it is done for the newest sessions, up to this much in all. */
const COUNTED_BYTES = 400e6;
const CHUNK = Buffer.allocUnsafeSlow(1 << 20);
const TITLE_CHARS = 70;

export interface Row {
  id: string;
  host: string;
  modified: string;
  title: string;
  /** Null where they were not counted. */
  compactions: number | null;
  notes: boolean;
  bytes: number;
  project: string;
  transcript: string;
}

function occurrences(path: string, needle: string): number {
  return withFile(path, (file) => {
    let found = 0;
    // Chunks overlap by less than the needle, so each occurrence lies whole in exactly one.
    for (let position = 0; position < file.size; position += CHUNK.length - needle.length + 1) {
      const chunk = file.read(CHUNK, position);
      for (let index = chunk.indexOf(needle); index >= 0; index = chunk.indexOf(needle, index + 1)) found++;
    }
    return found;
  });
}

/** The first prompt. A command such as /model says less, and stands in only if there is none. */
function firstPrompt({ home, transcript }: Session): string | undefined {
  let [prompt, command]: (string | undefined)[] = [];
  const reader = readers[home.host.name](transcript, undefined, (event) => {
    if (event.kind !== "user") return;
    if (event.via === "command" || OWN_SKILL.test(event.text)) command ??= event.text;
    else prompt ??= event.text;
  });
  const found = findInOpening(transcript, (record) => {
    reader.read(record, 1);
    return prompt;
  });
  return found ?? command;
}

function titleOf(session: Session): string {
  // Each host has its own settings, and so its own pattern to redact.
  usePattern(session.home.settings("REDACT"));
  const title = session.catalog.title(session.transcript) ?? firstPrompt(session) ?? "";
  return shorten(oneLine(clean(title.slice(0, 20_000))), TITLE_CHARS);
}

/** A session with no origin is one whose transcript is gone. */
export function rowsOf(sessions: readonly { session: Session; origin: Origin | undefined }[]): Row[] {
  let counted = 0;
  return sessions.map(({ session, origin }) => {
    const { home, catalog, id, transcript, bytes } = session;
    const folder = join(home.root, id);
    const countable = origin && !isCompressed(transcript) && counted + bytes <= COUNTED_BYTES;
    if (countable) counted += bytes;
    return {
      id,
      host: home.host.name,
      modified: new Date(session.modified || statSync(folder).mtimeMs).toISOString(),
      title: origin ? titleOf(session) : "(transcript gone)",
      compactions: countable ? occurrences(transcript, catalog.boundaryBytes) : null,
      notes: notesVersions(folder).length > 0,
      bytes,
      project: origin?.cwd ?? "",
      transcript,
    };
  });
}

/** Long enough to tell each id from all the others shown. Codex's begin with the time, and so begin alike. */
function prefixLength(ids: readonly string[]): number {
  return (
    [13, 18].find((length) => new Set(ids.map((id) => id.slice(0, length))).size === ids.length) ??
    Number.POSITIVE_INFINITY
  );
}

export function tableOf(rows: readonly Row[], withProject: boolean): string {
  const length = prefixLength(rows.map(({ id }) => id));
  const header = ["ID", "HOST", "AGE", "COMPACTIONS", "NOTES", "SIZE", ...(withProject ? ["PROJECT"] : []), "TITLE"];
  const cells = rows.map(({ id, host, modified, compactions, notes, bytes, project, title }) => [
    ...[
      id.slice(0, length),
      host,
      age(Date.parse(modified)),
      String(compactions ?? "?"),
      notes ? "yes" : "no",
      size(bytes),
    ],
    ...(withProject ? [oneLine(project)] : []),
    title,
  ]);
  return table(header, cells);
}
