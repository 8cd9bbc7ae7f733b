import { clean } from "../text/clean.ts";
import { oneLine, shorten } from "../text/shorten.ts";
import { typedOf } from "../transcript/event.ts";
import { causeOf } from "./cause.ts";
import { followsSoon, MAX_WHAT_CHARS, recordFailure } from "./failures.ts";
import type { At, Ledger } from "./ledger.ts";
import { take } from "./lists.ts";
import { liftRefusals, recordRefusal } from "./refusals.ts";
import { suspectOf } from "./shell/reruns.ts";
import { foldShell, type Result } from "./shell/results.ts";
import { MAX_RUN_CHARS } from "./shell/runs.ts";
import { parseSteps } from "./shell/steps.ts";
import { isSlip } from "./slips.ts";
import { wasSwapped } from "./swapped.ts";

/** Any server's tools for a browser. They name parts of a page as it was then, so a second try cannot be told from any other call. */
const DRIVES_BROWSER = /browser|chrome|playwright|puppeteer/i;
const MAX_SUSPECT_FILES = 20;

export function foldResult(ledger: Ledger, result: Result, at: At): void {
  const { call, outcome } = result;
  const what = (subject = call.subject): string =>
    shorten(oneLine(`${call.name} ${subject.slice(0, 400)}`), MAX_WHAT_CHARS);
  // Commands too, since a host may report a refused one as a call that never ran.
  if (outcome === "ok" && ledger.refusals.some(({ withheld }) => withheld[0]?.startsWith(call.name)))
    liftRefusals(ledger, what(), at);
  if (outcome === "refused" && call.tool === "shell")
    recordRefusal(ledger, { at, text: what(typedOf(call)), folder: call.folder }, parseSteps(call.subject));
  else if (outcome === "refused") recordRefusal(ledger, { at, text: what() }, []);
  else if (call.tool === "shell") foldShell(ledger, result, at);
  else if (outcome === "failed") {
    const cause = causeOf(result.rawOutput);
    // A tool that was handed a script is handed another next time.
    const scripted = !call.unrun && call.subject.length > MAX_RUN_CHARS;
    const minor =
      call.tool !== "other" ||
      !!call.slip ||
      scripted ||
      DRIVES_BROWSER.test(call.name) ||
      isSlip("", result.rawOutput, cause);
    // A later edit names one of the files, and a later command the one that the host would not run.
    const commands = call.rawPaths?.slice(0, MAX_SUSPECT_FILES).map(clean) ?? [call.subject.slice(0, MAX_RUN_CHARS)];
    const suspects = commands.map(suspectOf);
    // One rule stops many commands, and the latest shows it.
    if (wasSwapped(result)) take(ledger.failures, (earlier) => earlier.cause === cause);
    recordFailure(
      ledger,
      { at, what: what(), cause, minor, malformed: call.slip === "malformed", suspects },
      call.line,
    );
  } else if (outcome === "ok" && ledger.failures.some((failure) => failure.what.startsWith(call.name))) {
    // A tool that was called again and worked leaves nothing to learn.
    const retried = what();
    take(ledger.failures, (failure) => failure.what === retried);
    for (const failure of ledger.failures) {
      if (failure.rerun || failure.what.split(" ", 1)[0] !== call.name) continue;
      if (failure.malformed && followsSoon(failure, at)) failure.rerun = { at, status: "similar" };
    }
  }
}
