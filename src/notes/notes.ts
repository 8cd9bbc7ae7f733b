import * as v from "valibot";
import { At, type Ledger } from "../ledger/ledger.ts";
import type { Place } from "../transcript/event.ts";
import { fileLabel } from "../transcript/marks.ts";
import { transcriptName } from "../transcript/names.ts";
import { isLive, type Progress, type Source } from "../transcript/progress.ts";
import { SECTIONS } from "./sections.ts";

/** `id` is empty in the sections that each reply replaces. `round` is the merge that last wrote it. */
const Note = v.object({ section: v.picklist(SECTIONS), id: v.string(), text: v.string(), round: v.number() });
export type Note = v.InferOutput<typeof Note>;

export const Notes = v.object({
  items: v.array(Note),
  /** The last number given to an id. A retired id is never used again. */
  serial: v.number(),
  round: v.number(),
  /** How many backend replies went into them. */
  replies: v.number(),
  writtenAt: v.number(),
  /** The manual save that was merged last, if it came after the last reply. */
  savedAt: v.optional(At),
  /** By transcript, the thread's own first, the last line of dialogue that a backend was shown. */
  covers: v.array(v.object({ name: v.string(), line: v.number() })),
  /** What the thread's own transcript began with, so that a replaced one does not get them. */
  origin: v.object({ bytes: v.number(), fingerprint: v.number() }),
});
export type Notes = v.InferOutput<typeof Notes>;

export function noNotes(): Notes {
  return { items: [], serial: 0, round: 0, replies: 0, writtenAt: 0, covers: [], origin: { bytes: 0, fingerprint: 0 } };
}

/** By name, so that notes follow a transcript that is moved or compressed. */
export const nameOf = ({ path }: Source): string => transcriptName(path);

export function coverage(ledger: Ledger, { sources, fingerprint }: Progress): Pick<Notes, "covers" | "origin"> {
  return {
    covers: sources.map((source, file) => ({ name: nameOf(source), line: ledger.latest[file] ?? 0 })),
    origin: { bytes: sources[0].bytes, fingerprint },
  };
}

/** Whether all that the notes were written from is still part of the thread. */
export function areLive({ covers }: Notes, sources: readonly Source[]): boolean {
  return covers.every(({ name, line }, index) => {
    const source = sources.findLast((candidate) => nameOf(candidate) === name);
    // An ancestor whose file is gone lives on in the notes alone.
    if (!source) return index > 0;
    return line <= source.lines + (source.open ? 1 : 0) && isLive(line, source.jumps);
  });
}

export function isCovered(notes: Notes | undefined, { file, line }: Place, sources: readonly Source[]): boolean {
  const name = sources[file] && nameOf(sources[file]);
  return line <= (notes?.covers.findLast((cover) => cover.name === name)?.line ?? 0);
}

/** The notes as another transcript's thread sees them: their line marks name the file that they were written for. */
export function inherited(notes: Notes, own: Source): Notes {
  const origin = notes.covers[0]?.name ?? "";
  if (origin === nameOf(own)) return notes;
  const relabel = (text: string): string =>
    text.replace(/\[[\w:, –-]{2,80}\]/g, (marks) => marks.replace(/(?<=[[,] ?)L(?=\d)/g, `${fileLabel(origin)}:L`));
  return { ...notes, items: notes.items.map((note) => ({ ...note, text: relabel(note.text) })) };
}
