import { SAVE_TAG } from "../ledger/save.ts";
import { saidIn } from "../notes/credit/said.ts";
import { mergeReply } from "../notes/merge.ts";
import { noNotes } from "../notes/notes.ts";
import { parseReply, type ReplyItem } from "../notes/reply.ts";
import { SECTIONS } from "../notes/sections.ts";
import { statePath } from "../store/documents.ts";
import type { Thread } from "../store/home.ts";
import { tagged } from "../text/json.ts";
import { count, shorten } from "../text/shorten.ts";
import { readCheckpoint, readThread } from "../thread/read.ts";
import { refreshDocuments } from "../thread/start.ts";
import type { HookCall, HookOutput } from "./hook.ts";

const UNVERIFIED = /\b(?:not verified|unverified)\b|未確認|未検証/i;
const UNVERIFIED_SECTION = /^#+ (.+?)\s*\n[-*] ?(?:not verified|未確認)[.。]?\s*$/gim;
const SHOWN_UNVERIFIED = 3;

const notSaved = (why: string): HookOutput => ({ notice: `not saved: ${why}. Ask the agent to write it again` });

/** The notes that the merge will refuse. The transcript is read only if some note speaks for the user at all. */
function refusedNotes(thread: Thread, items: readonly ReplyItem[]): string[] {
  if (mergeReply(noNotes(), items, []).refused.length === 0) return [];
  const { ledger } = readThread(thread, { from: readCheckpoint(thread) });
  return mergeReply(noNotes(), items, saidIn(ledger)).refused;
}

function unverifiedIn(block: string, items: readonly ReplyItem[]): string {
  const headings = Array.from(block.matchAll(UNVERIFIED_SECTION), ([, heading]) => heading);
  const all = [
    ...SECTIONS.filter((section) => headings.includes(section)),
    ...items.filter(({ text }) => UNVERIFIED.test(text)).map(({ text }) => shorten(text.replace(/[.。]$/, ""), 80)),
  ];
  const more = all.length > SHOWN_UNVERIFIED ? `; ${all.length - SHOWN_UNVERIFIED} more` : "";
  return all.length > 0
    ? `Unverified: ${all.slice(0, SHOWN_UNVERIFIED).join("; ")}${more}`
    : "Nothing is marked unverified";
}

/** The block is in the transcript, which is all that the next briefing needs. This tells the user whether it counts. */
export function receipt(call: HookCall): HookOutput | undefined {
  const message = call.payload.last_assistant_message ?? "";
  // A reply may only mention the tag.
  if (parseReply(message).missing.length === SECTIONS.length) return undefined;
  const block = tagged(message, SAVE_TAG);
  if (block === undefined) return notSaved(`the block does not end with </${SAVE_TAG}>`);
  const { missing, items } = parseReply(block);
  if (missing.length > 0) return notSaved(`the block lacks ${missing.map((section) => `"## ${section}"`).join(", ")}`);

  const refused = refusedNotes(call.thread, items);
  const kept = items.filter(({ text }) => !refused.includes(text));
  const inStore = !call.byHand && refreshDocuments(call.thread);
  const sentences = [
    `saved ${count(kept.length, "note")} ${inStore ? `to ${statePath(call.thread.folder)}` : "in the transcript"}`,
    refused.length > 0 && `Dropped ${count(refused.length, "note")} that credited you with words that you did not type`,
    unverifiedIn(block, kept),
    "You can run /compact now",
  ];
  return { notice: sentences.filter(Boolean).join(". ") };
}
