import { oneLine, shorten } from "../text/shorten.ts";
import { causeOf } from "./cause.ts";
import { MAX_WHAT_CHARS, recordFailure } from "./failures.ts";
import type { At, Ledger } from "./ledger.ts";
import { take } from "./lists.ts";
import { liftRefusals, recordRefusal } from "./refusals.ts";
import { foldShell, type Result } from "./shell/results.ts";
import { MAX_RUN_CHARS } from "./shell/runs.ts";
import { parseSteps } from "./shell/steps.ts";

/** Tools that only look around or keep the host's books. Their failures are slips. */
const MINOR_TOOL =
  /^(?:Grep|Glob|LS|ToolSearch|Task(?:Stop|Output|Get|Update)|Kill\w+|BashOutput|exec|view_image|tool)$/;

export function foldResult(ledger: Ledger, result: Result, at: At): void {
  const { call, outcome } = result;
  const what = (): string => shorten(oneLine(`${call.name} ${call.subject.slice(0, 400)}`), MAX_WHAT_CHARS);
  // Commands too, since a host may report a refused one as a call that never ran.
  if (outcome === "ok" && ledger.refusals.some(({ withheld }) => withheld[0]?.startsWith(call.name)))
    liftRefusals(ledger, what(), at);
  if (outcome === "refused") recordRefusal(ledger, what(), call.tool === "shell" ? parseSteps(call.subject) : [], at);
  else if (call.tool === "shell") foldShell(ledger, result, at);
  else if (outcome === "failed") {
    const minor = call.tool !== "other" || MINOR_TOOL.test(call.name);
    // A later edit names one of the files, and a later command the one that the host would not run.
    const suspects = call.tool === "edit" ? call.subject.split(", ", 20) : [call.subject.slice(0, MAX_RUN_CHARS)];
    recordFailure(ledger, { at, what: what(), cause: causeOf(result.rawOutput), minor, suspects }, call.line);
  } else if (outcome === "ok" && ledger.failures.some((failure) => failure.what.startsWith(call.name))) {
    // A tool that was called again and worked leaves nothing to learn.
    const retried = what();
    take(ledger.failures, (failure) => failure.what === retried);
  }
}
