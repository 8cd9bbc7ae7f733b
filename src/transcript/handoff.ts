import * as v from "valibot";
import { parseJson, tagged } from "../text/json.ts";
import { type Event, HOST_NAMES, type Link } from "./event.ts";

const TAG = "compact-plus-handoff";
const HANDOFF_COMMAND = /compact-plus(?:\.mjs)?["']?\s+handoff\b/;
export const HANDOFF_SKILL = /(?:^\/|\$)(?:compact-plus:)?handoff\b/;

const Source = v.object({ host: v.picklist(HOST_NAMES), path: v.string(), bytes: v.pipe(v.number(), v.integer()) });

/** The first line of `compact-plus handoff`. The host records it, so the link needs no write access and no store. */
export function handoffLine(source: Omit<Link, "relation">): string {
  return `<${TAG}>${JSON.stringify(source)}</${TAG}>`;
}

/** The turn in which it is asked for, and two in which the user says which session they mean. */
const TURNS_TO_HAND_OFF = 3;

/** Only the user starts a handoff, by typing the skill's name. Returns for how many turns one may still come. */
export function handoffTurnsAfter(event: Event, before: number): number {
  if (event.kind !== "user") return before;
  if (HANDOFF_SKILL.test(event.text)) return TURNS_TO_HAND_OFF;
  return event.via === "prompt" ? Math.max(before - 1, 0) : before;
}

export function handoffLink(event: Event): Link | undefined {
  if (event.kind !== "result" || event.call.tool !== "shell" || !HANDOFF_COMMAND.test(event.call.subject))
    return undefined;
  const source = v.safeParse(Source, parseJson(tagged(event.rawOutput, TAG) ?? ""));
  return source.success ? { ...source.output, relation: "handoff" } : undefined;
}
