import type { At, Ledger, Refusal } from "./ledger.ts";
import { append, take } from "./lists.ts";
import { commandOf } from "./shell/places.ts";
import { takesMessage } from "./shell/programs.ts";
import type { Step } from "./shell/steps.ts";

const MAX_REFUSALS = 30;
/** A longer line is a script written for the moment, which will not be run again. */
const MAX_WITHHELD = 10;
/** These count as looking around, but some of their uses change files or the index. */
const MAY_WRITE = /^(?:sed|find|xargs|tee|git add) /;

/** Where a step writes to is a part of what was refused. */
const targetOf = ({ redirects }: Step): string => redirects.replace(/ (?:\d?>&\d|[\d&]?> ?\/dev\/null)/g, "");

export const refusableOf = (ledger: Ledger, step: Step): string => commandOf(ledger, step) + targetOf(step);

/** `steps` are those of a command line. Of these, the ones that act or write are what was refused, if any do. */
export function recordRefusal(
  ledger: Ledger,
  { at, text, folder }: Omit<Refusal, "withheld">,
  steps: readonly Step[],
): void {
  const acting = steps.filter((step) => step.kind !== "inspection" || targetOf(step) || MAY_WRITE.test(step.program));
  const refused = acting.length > 0 ? acting : steps;
  const commands = refused.map((step) => refusableOf(ledger, step));
  // A script on standard input is another script each time, so nothing lifts its refusal.
  const scripted = refused.some(({ program }, index) => commands[index]?.includes("<<") && !takesMessage(program));
  const withheld = scripted ? [] : steps.length > 0 ? commands : [text];
  append(ledger.refusals, { at, text, folder, withheld: withheld.length > MAX_WITHHELD ? [] : withheld }, MAX_REFUSALS);
  ledger.turn.interrupted = true;
}

/** Only the very command lifts a refusal: `git push` says nothing of `git push --force`. */
export function liftRefusals(ledger: Ledger, command: string, at: At): void {
  for (const refusal of ledger.refusals.filter(({ withheld }) => withheld.includes(command))) {
    refusal.withheld = refusal.withheld.filter((other) => other !== command);
    if (refusal.withheld.length > 0) continue;
    refusal.ran = at;
    // With no request in between, the agent may have gone against the user, whose refusal then still matters.
    if ((ledger.request?.at.seq ?? 0) > refusal.at.seq) take(ledger.refusals, (other) => other === refusal);
  }
}
