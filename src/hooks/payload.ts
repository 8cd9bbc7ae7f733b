import { fstatSync, readSync } from "node:fs";
import * as v from "valibot";
import { parseJson } from "../text/json.ts";
import { abridgeBytes } from "../transcript/abridge.ts";
import { decode } from "../transcript/lines.ts";

const MAX_STDIN_BYTES = 128 * 1024 * 1024;
const USUAL_STDIN_BYTES = 1024 * 1024;

/** A field that is of no use as it stands must not cost the user the briefing. */
const Text = v.fallback(v.optional(v.string()), undefined);

const Payload = v.object({
  session_id: v.nullish(v.string()),
  transcript_path: v.nullish(v.string()),
  agent_id: v.nullish(v.string()),
  cwd: Text,
  source: Text,
  model: Text,
  prompt: Text,
  prompt_id: Text,
  custom_instructions: Text,
  last_assistant_message: Text,
  context_window: v.fallback(v.optional(v.object({ context_window_size: v.number() })), undefined),
});
export type Payload = v.InferOutput<typeof Payload>;

/** Reads stdin into the rest of `buffer`, until it ends or the buffer is full. */
function fill(buffer: Buffer, from: number): Buffer {
  let length = from;
  for (let gained = 1; gained > 0 && length < buffer.length; length += gained)
    gained = readSync(0, buffer, length, buffer.length - length, null);
  return buffer.subarray(0, length);
}

/** Synchronous, since `process.stdin` alone would cost a fifth of a Node start. */
function readStdin(): Buffer {
  // A terminal would wait for ever, and a device may never end.
  if (fstatSync(0).isCharacterDevice()) return Buffer.alloc(0);
  const start = fill(Buffer.allocUnsafeSlow(USUAL_STDIN_BYTES), 0);
  if (start.length < USUAL_STDIN_BYTES) return start;
  const room = Buffer.allocUnsafeSlow(MAX_STDIN_BYTES + 1);
  const all = fill(room, start.copy(room));
  if (all.length > MAX_STDIN_BYTES) throw new Error(`stdin is over the limit of ${MAX_STDIN_BYTES} bytes`);
  const abridged = abridgeBytes(all);
  if (!abridged) throw new Error("stdin is too large or too deeply nested to be a hook payload");
  return abridged;
}

export function readPayload(): Payload {
  const text = decode(readStdin());
  if (!text.trim()) throw new Error("stdin is empty; a hook takes the host's JSON payload there");
  const json = parseJson(text);
  if (json === undefined) throw new Error("stdin is not JSON in UTF-8");
  const payload = v.safeParse(Payload, json);
  if (!payload.success)
    throw new Error(`stdin is not a hook payload: ${v.getDotPath(payload.issues[0]) ?? "it"} has the wrong type`);
  return payload.output;
}
