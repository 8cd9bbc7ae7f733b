import { type Event, type Of, unrun } from "../transcript/event.ts";
import { parseSteps } from "./shell/steps.ts";

/** A hook may swap a command for one that only prints why it is not allowed, and that one passes. */

const HOOK_NOTICE =
  /^(?!error|fatal|warn|fix|feat)[\w-]{1,30}: .{0,40} blocked\. .{0,400}\b(?:do not retry|instead)\b.{0,200}\n?$/i;

export const wasSwapped = ({ call, rawOutput }: Of<"result">): boolean => !!call.unrun && HOOK_NOTICE.test(rawOutput);

/** An event as it would read had the host known that the command never ran. */
export function unmasked(event: Event): Event {
  if (event.kind !== "result") return event;
  const { call, outcome, rawOutput } = event;
  const swapped =
    call.tool === "shell" &&
    outcome === "ok" &&
    HOOK_NOTICE.test(rawOutput) &&
    !call.subject.includes("blocked") &&
    parseSteps(call.subject).some(({ kind }) => kind !== "inspection");
  return swapped ? { ...event, call: unrun(call), outcome: "failed", exit: undefined } : event;
}
