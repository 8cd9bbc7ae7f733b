import * as v from "valibot";

const Place = v.object({ file: v.number(), line: v.number() });
const Part = v.object({
  entries: v.array(
    v.object({
      ...Place.entries,
      rank: v.number(),
      speaker: v.string(),
      text: v.string(),
      size: v.number(),
      shownLine: v.number(),
      offset: v.number(),
      turn: v.number(),
      about: v.optional(v.string()),
    }),
  ),
  dropped: v.number(),
});

/** All that a digest's collector holds, for another to go on from. Its text is at most twice the digest's cap. */
export const Gathered = v.object({
  head: Part,
  tail: Part,
  turn: v.number(),
  lastMessage: v.string(),
  /** By file, the first and the last line that gave an entry. */
  firsts: v.array(Place),
  lasts: v.array(Place),
});
export type Gathered = v.InferOutput<typeof Gathered>;
