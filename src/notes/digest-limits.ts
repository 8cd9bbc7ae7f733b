import type { Settings } from "../settings.ts";

/** The shape that the settings give a digest. Outside `head-tail` mode, all of it is tail. */
export interface DigestLimits {
  /** Leave out what the notes cover. */
  incremental: boolean;
  head: { turns: number; bytes: number };
  tail: { turns: number; bytes: number };
  /** How much of the transcript's end it may cover, or 0 for all. */
  rawBytes: number;
}

const KB = 1024;

export function digestLimits(settings: Settings): DigestLimits {
  const mode = settings("TRANSCRIPT_MODE");
  const incremental = mode === "incremental";
  const [headKb, tailKb] = [settings("TRANSCRIPT_HEAD_KB"), settings("TRANSCRIPT_TAIL_KB")];
  return {
    incremental,
    head: { turns: mode === "head-tail" && headKb > 0 ? settings("TRANSCRIPT_HEAD_TURNS") : 0, bytes: headKb * KB },
    tail: incremental
      ? { turns: Number.POSITIVE_INFINITY, bytes: (settings("DIGEST_KB") ?? 4 * tailKb) * KB }
      : { turns: settings("TRANSCRIPT_TAIL_TURNS"), bytes: tailKb * KB },
    rawBytes: settings("RAW_DELTA_FACTOR") * tailKb * KB,
  };
}
