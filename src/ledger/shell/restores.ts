import type { At, Ledger } from "../ledger.ts";
import { lastCommit } from "./commits.ts";
import { isWithin, pathFrom } from "./places.ts";
import { type Step, unquoted, wordsOf } from "./steps.ts";

/** Forms that put back what git holds. One that names another revision brings in other content instead. */
const RESTORES =
  /^git (?:checkout (?:-q )?(?:HEAD (?:-- )?|-- |(?=\.$))|restore (?:(?:--staged|-S) (?=--worktree|-W))?(?:(?:--worktree|-W) )?(?:-- )?(?!-))/;
/** Without `--`, only what git prints tells a path from a branch. */
const CHECKOUT = "git checkout ";
const FROM_INDEX = /^Updated [1-9]\d* paths? from the index/m;
const DISCARDS_ALL = /^git reset (?:-q )?--hard(?: HEAD)?$/;

function pathsOf({ program }: Step, output: string): string[] {
  if (DISCARDS_ALL.test(program)) return ["."];
  const form = RESTORES.exec(program)?.[0] ?? (program.startsWith(CHECKOUT) && FROM_INDEX.test(output) ? CHECKOUT : "");
  const words = form ? wordsOf(program.slice(form.length)).map(unquoted) : [];
  return words.some((word) => word.startsWith("-")) ? [] : words;
}

/** Marks the files whose uncommitted edits a command threw away. Git leaves alone a new file that it does not track. */
export function foldRestores(ledger: Ledger, step: Step, output: string, at: At): void {
  const typed = pathsOf(step, output);
  if (typed.length === 0 || step.text !== step.program) return;
  const paths = typed.flatMap((path) => pathFrom(ledger, step, path) ?? []);
  const committed = Math.max(lastCommit(ledger)?.at.seq ?? 0, ledger.unlisted?.seq ?? 0);
  const restored = ledger.files.filter(
    (file) => file.at.seq > committed && file.change !== "created" && paths.some((path) => isWithin(file.path, path)),
  );
  for (const file of restored) Object.assign(file, { at, change: "restored by git" });
  // The list is in order of time.
  ledger.files = [...ledger.files.filter((file) => !restored.includes(file)), ...restored];
}
