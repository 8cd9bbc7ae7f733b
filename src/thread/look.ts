import * as v from "valibot";
import type { Delivery } from "../ledger/delivery.ts";

/** What the user is told of a briefing. */
const Summary = v.object({
  empty: v.boolean(),
  contents: v.string(),
  notes: v.picklist(["none", "older", "current"]),
  trouble: v.string(),
});
export type Summary = v.InferOutput<typeof Summary>;

export const Rendered = v.object({ record: v.string(), state: v.string(), summary: Summary });
export type Rendered = v.InferOutput<typeof Rendered>;

/** A thread as it is now: what it has been given, and the means to render what it is owed. */
export interface Look {
  delivery: Delivery;
  prepared: boolean;
  /** Where the notes that it will render may be, if they have not been read yet. */
  notesFolders: string[];
  /** Set if the transcript had to be read. Spares the next compaction that work. */
  readAhead?(): void;
  render(budget: number): Rendered;
}
