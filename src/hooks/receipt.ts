import { SAVE_TAG } from "../ledger/save.ts";
import { parseReply } from "../notes/reply.ts";
import { statePath } from "../store/documents.ts";
import { messageOf } from "../text/errors.ts";
import { tagged } from "../text/json.ts";
import { count, shorten } from "../text/shorten.ts";
import { startWorker } from "../thread/start.ts";
import type { HookCall, HookOutput } from "./hook.ts";

const UNVERIFIED = /\b(?:not verified|unverified)\b|未確認|未検証/i;
const SHOWN_UNVERIFIED = 3;

/** The block is in the transcript, which is all that the next briefing needs. This tells the user whether it counts. */
export async function receipt({ thread, payload, byHand }: HookCall): Promise<HookOutput | undefined> {
  const message = payload.last_assistant_message ?? "";
  const block = tagged(message, SAVE_TAG);
  // A reply may only mention the tag.
  if (block === undefined)
    return message.includes("\n## ")
      ? { notice: `not saved: the block does not end with </${SAVE_TAG}>. Ask the agent to write it again` }
      : undefined;
  const { missing, items } = parseReply(block);
  if (missing.length > 0)
    return {
      notice: `not saved: the block lacks ${missing.map((section) => `"## ${section}"`).join(", ")}. Ask the agent to write it again`,
    };

  let where = ` to ${statePath(thread.folder)}`;
  try {
    if (!byHand) startWorker(thread, { kind: "refresh" });
  } catch (error) {
    thread.log(`the state was not written: ${messageOf(error)}`);
    where = " in the transcript";
  }
  const unverified = [
    ...[...block.matchAll(/^#+ (.+)\n+[-*] ?(?:not verified|未確認)\.?$/gim)].map(([, section = ""]) =>
      shorten(section, 30),
    ),
    ...items.filter(({ text }) => UNVERIFIED.test(text)).map(({ text }) => shorten(text, 80)),
  ];
  const more = unverified.length > SHOWN_UNVERIFIED ? `; ${unverified.length - SHOWN_UNVERIFIED} more` : "";
  const caveat =
    unverified.length > 0
      ? `Unverified: ${unverified.slice(0, SHOWN_UNVERIFIED).join("; ")}${more}`
      : "Nothing is marked unverified";
  return { notice: `saved ${count(items.length, "note")}${where}. ${caveat}. You can run /compact now` };
}
