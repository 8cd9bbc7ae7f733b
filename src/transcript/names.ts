import { basename } from "node:path";

/** A host may compress a transcript that has gone cold, and adds this to its name. */
export const COMPRESSED = ".zst";

export const isCompressed = (path: string): boolean => path.endsWith(COMPRESSED);

/** A transcript keeps this name when its host moves or compresses it. */
export const transcriptName = (path: string): string => basename(path, COMPRESSED);
