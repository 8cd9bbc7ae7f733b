import { existsSync } from "node:fs";
import { applyPins, pinLines } from "../ledger/pins.ts";
import type { Thread } from "../store/home.ts";
import { clean } from "../text/clean.ts";
import { count, oneLine, shorten } from "../text/shorten.ts";
import { readCheckpoint, readThread } from "../thread/read.ts";

const SHOWN_PINS = 5;

const quoted = (text: string): string => `"${shorten(oneLine(text), 80)}"`;

/** Without this, the user would take a pin for lifted while it comes back after every compaction. */
export function unpinNotice(thread: Thread, prompt: string): string | undefined {
  // A fork has its parent's pins before it has a file. A host passes on its own notices as prompts that open with a tag.
  if (!existsSync(thread.transcript) || prompt.startsWith("<")) return undefined;
  const lines = pinLines(clean(prompt).trim());
  if (!lines.some(({ lifts }) => lifts)) return undefined;
  const { ledger } = readThread(thread, { from: readCheckpoint(thread) });
  const words = applyPins(ledger, lines, { file: 0, line: 0, seq: ledger.seq }).find(({ lifts }) => lifts)?.text;
  if (words === undefined) return undefined;
  const { pins } = ledger;
  if (pins.length === 0) return `${quoted(words)} lifted nothing: there are no pins`;
  const shown = pins.slice(-SHOWN_PINS).map(({ text }) => quoted(text));
  return `${quoted(words)} lifted nothing: give a pin's text, or words that only one has. You have ${count(pins.length, "pin")}: ${pins.length > SHOWN_PINS ? "…, " : ""}${shown.join(", ")}`;
}
