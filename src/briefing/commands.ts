import type { Ledger, Run } from "../ledger/ledger.ts";
import { isInScratch } from "../ledger/shell/places.ts";
import { family } from "../ledger/shell/steps.ts";
import { editedSince } from "../ledger/since.ts";
import { quoteCommand } from "../text/quote.ts";
import { terms } from "../text/segment.ts";
import { byNovelty } from "./novelty.ts";
import { type Item, orderOf } from "./page.ts";
import { commandWorth } from "./worth.ts";

export const RUN_STATUS = {
  passed: "passed",
  failed: "FAILED",
  unseen: "exit status not shown",
  clean: "showed no error",
};
/** Commands that no agent needs to be reminded of. */
const EVERYDAY = /^git (?:commit|checkout|switch|stash|init|push|pull)\b/;
/** These are steps of something else. One alone misleads, as a copy does whose undoing is not shown. */
const HOUSEKEEPING = /^(?:chmod|cp|mv|rm|ln|kill)\b/;
/** A lone value or redirection, or one of PowerShell's own commands, which are the plumbing of a script. */
const NO_PROGRAM = /^(?:[>([']|"(?![$/.~]|\w:)|\$\w+$|[A-Z][a-z]+-[A-Z])/;
/** The list of commits says more. */
const PLAIN_COMMIT = /^git commit -[aq]*m "[^"]*"$/;
const READS_DOCUMENTS = /markdown|textlint|prettier|\bdocs?\b|\.md\b/;
/** After this many commands, the next is worth half: a long list is not read. */
const ENOUGH = 25;
/** A command can be put together from the parts of several others. */
const STRICTNESS = { any: 1.3, one: 0 };

const FACTORS: readonly (readonly [factor: number, applies: (run: Run) => boolean])[] = [
  [2, ({ check }) => check],
  // The flags are what is hard to guess.
  [1.8, ({ command }) => / --?[a-z]/.test(command)],
  [0.6, ({ command }) => EVERYDAY.test(family(command))],
  // These served one moment: in another folder, or with a message or a script of their own.
  [0.7, ({ command }) => command.startsWith("cd ")],
  [0.6, ({ command }) => isInScratch(command)],
  [0.6, ({ command }) => command.includes('"…"')],
];

/** `kin` is how many different commands of its kind were run. One of many is seldom the one that is needed. */
function worthOf(run: Run, kin: number, ledger: Ledger): number {
  const factor = FACTORS.reduce((product, [by, applies]) => (applies(run) ? product * by : product), 1);
  return commandWorth(run, ledger) * factor * (run.command.length / 40) ** 0.7 * kin ** -0.4;
}

function describeCheck({ at, command, status }: Run, ledger: Ledger): string {
  const codeOnly = status !== "failed" && !READS_DOCUMENTS.test(command);
  const edited = status !== "unseen" && editedSince(at, ledger, codeOnly);
  return `${quoteCommand(command)} ${RUN_STATUS[status]}${edited ? "; edits followed" : ""}`;
}

/** `place` is its place among the runs, since the commands of one line share their time. */
function itemOf(run: Run, place: number, ledger: Ledger): Item {
  const { at, command, check } = run;
  const text = check ? describeCheck(run, ledger) : `Ran ${quoteCommand(command)}`;
  return { section: "Recovery Notes", at, text, order: orderOf(check ? 1 : 2, place) };
}

/** The commands that were run, best first: builds, tests and linters, and the others that did not fail. */
export function rankCommands(ledger: Ledger): Record<"checks" | "others", Item[]> {
  const runs = ledger.runs.filter(
    ({ check, status, command }) =>
      check ||
      (status !== "failed" &&
        ![HOUSEKEEPING, NO_PROGRAM].some((kind) => kind.test(family(command))) &&
        !PLAIN_COMMIT.test(command)),
  );
  const families = runs.map(({ command }) => family(command));
  const candidates = runs.map((run, index) => ({
    check: run.check,
    item: itemOf(run, index, ledger),
    words: [...new Set(terms(run.command))],
    worth: worthOf(run, families.filter((other) => other === families[index]).length, ledger),
  }));
  const ranked = byNovelty(candidates, Number.POSITIVE_INFINITY, STRICTNESS);
  for (const [index, { item }] of ranked.entries()) item.gain = (item.gain ?? 0) / (1 + (index / ENOUGH) ** 2);
  const itemsOf = (checks: boolean): Item[] => ranked.filter(({ check }) => check === checks).map(({ item }) => item);
  return { checks: itemsOf(true), others: itemsOf(false) };
}
