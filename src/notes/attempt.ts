import * as v from "valibot";

/** One call to one backend. */
export const Attempt = v.object({
  backend: v.string(),
  at: v.number(),
  ms: v.number(),
  inputBytes: v.number(),
  failure: v.optional(v.object({ reason: v.string(), fix: v.string() })),
});
export type Attempt = v.InferOutput<typeof Attempt>;
