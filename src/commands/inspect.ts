import { existsSync } from "node:fs";
import type { BriefingInput } from "../briefing/input.ts";
import { statePath } from "../store/documents.ts";
import type { Thread } from "../store/home.ts";
import { briefingInput, type Shelf, summarize } from "../thread/compose.ts";
import { type Reading, readCheckpoint, readThread } from "../thread/read.ts";
import { requireTranscript } from "./choose.ts";
import { remark } from "./output.ts";

function shelfOf(thread: Thread): Shelf {
  const shared = thread.host.readableFolder(thread.transcript);
  if (shared && existsSync(statePath(shared))) return "shared";
  return existsSync(statePath(thread.folder)) ? "store" : "none";
}

/** A thread as it is now, read without writing anything. */
export function inspect(thread: Thread): { reading: Reading; input: BriefingInput } {
  const reading = readThread(requireTranscript(thread), { from: readCheckpoint(thread) });
  const input = briefingInput(thread, reading, shelfOf(thread));
  const { empty, trouble } = summarize(input, reading);
  if (empty) throw new Error(`${thread.transcript} holds no conversation${trouble && `: ${trouble}`}`);
  if (trouble) remark(`Warning: ${trouble}`);
  return { reading, input };
}
