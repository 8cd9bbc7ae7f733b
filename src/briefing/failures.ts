import { isOneOff } from "../ledger/failures.ts";
import type { Failure } from "../ledger/ledger.ts";
import { hintOf, passedNearby, wentWell } from "../ledger/shell/hints.ts";
import { ENTERS_FOLDER } from "../ledger/shell/places.ts";
import { deletedSince, workSince } from "../ledger/since.ts";
import { inline, quoteCommand, quoteOutput } from "../text/quote.ts";
import { lineMark } from "../transcript/marks.ts";
import { RUN_STATUS } from "./commands.ts";
import type { BriefingInput } from "./input.ts";

const SHOWN_SUSPECTS = 3;
const RERUNS = {
  passed: "resolved: a rerun passed",
  unseen: "a rerun showed no error, but hid its exit status",
  similar: "a similar command passed later",
  named: "the tests that it named later ran clean",
  untold: "it or a similar command ran later, exit status not shown",
};

const times = (amount: number): string => (amount > 1 ? ` (${amount} times)` : "");

export const describeFolder = (folder: string | undefined): string => (folder ? ` (in ${inline(folder, 120)})` : "");

function describeAttempt({ what, folder, several, setAside, suspects }: Failure): string {
  if (!several) return quoteCommand(setAside ? `${what} # changes set aside` : what) + describeFolder(folder);
  // Any of them may be to blame, and some may never have run.
  const [entry = "", shared] = ENTERS_FOLDER.exec(suspects[0]?.command ?? "") ?? [];
  const together = suspects.every(({ command }) => command.startsWith(entry));
  const shown = suspects
    .slice(0, SHOWN_SUSPECTS)
    .map(({ command }) => quoteCommand(command.slice(together ? entry.length : 0), 90));
  const more = suspects.length > SHOWN_SUSPECTS ? ", …" : "";
  return `A line with ${shown.join(", ")}${more}${describeFolder(together ? shared : undefined)}${setAside ? " (changes set aside)" : ""}`;
}

/** What became of a failure, as far as the transcript shows. */
function describeSequel(failure: Failure, { sources, ledger }: BriefingInput): string {
  const { rerun, suspects } = failure;
  // The search through later runs is spared where nothing that it finds would be shown.
  const unsettled = rerun ? rerun.status === "untold" : !isOneOff(failure);
  const hint = unsettled ? hintOf(failure, ledger.runs) : undefined;
  const deleted = deletedSince(failure, ledger);
  if (rerun && !wentWell(hint))
    return `; ${RERUNS[rerun.status]} ${lineMark(rerun.at, sources)}${deleted ? ", after a file that it names was deleted" : ""}`;
  if (!unsettled) return "";
  if (deleted) return `; a file that it names was then deleted ${lineMark(deleted.at, sources)}`;
  if (hint) {
    const [command, mark] = [quoteCommand(hint.command, 60), lineMark(hint.at, sources)];
    if (wentWell(hint))
      return `; maybe resolved: ${hint.check ? command : "a variant"} ${RUN_STATUS[hint.status]} ${mark}`;
    if (hint.check) return `; no passing rerun seen, though ${command} ran later ${mark}`;
  }
  const nearby = passedNearby(failure, ledger.runs);
  if (nearby)
    return `; no passing rerun seen of just this, but ${quoteCommand(nearby.command, 100)} ${RUN_STATUS[nearby.status]} ${lineMark(nearby.at, sources)}`;
  const { edited, commit } = workSince(failure, ledger);
  const work = [edited && "edits", commit && `a commit ${lineMark(commit, sources)}`].filter(Boolean).join(" and ");
  const reruns = suspects.some(({ since }) => since) ? "a rerun seen of only a part" : "no passing rerun seen";
  return `; ${reruns}${work && `, but ${work} followed`}`;
}

export function describeFailure(failure: Failure, input: BriefingInput): string {
  const { cause, exit, minor, times: repeats } = failure;
  return `${minor ? "Minor: " : ""}${describeAttempt(failure)} failed${exit ? ` with exit ${exit}` : ""}${times(repeats)}${cause ? `, output ${quoteOutput(cause, 140)}` : ""}${describeSequel(failure, input)}`;
}
