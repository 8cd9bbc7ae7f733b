import { forgetMissedEdits } from "../failures.ts";
import { foldFile } from "../files.ts";
import type { At, Change, Ledger } from "../ledger.ts";
import { isInProject, isPlaced, isTemporary, isWithin, pathFrom } from "./places.ts";
import { type Step, unquoted, wordsOf } from "./steps.ts";

/** Programs whose redirected output is a file's content. What others redirect is a log. */
const WRITES_CONTENT = /^(?:cat|echo|printf|sed|awk|jq|head|tail) /;
const EDITS_IN_PLACE = /^(?:sed|perl) (?:(?:[^\s"']+|'[^']*'|"[^"]*") )*(?:-[nprsEw0]*i|--in-place)/;
const CHANGES_FILES = new RegExp(`${EDITS_IN_PLACE.source}|^(?:tee|cp|(?:git )?(?:rm|mv)) `);
/** Commands whose paths are a container's or another repository's, or that leave the files as they are. */
const SPARES_PROJECT = /^(?:sudo )?docker\b|^git -C |^git (?:rm|mv) (?:\S+ )*(?:--cached|--dry-run|-r?n)\b/;
const FILE_TROUBLE = /No such file|Permission denied|Read-only file system|not permitted/i;
/** Files that people write. What else `rm` removes is mostly build output. */
const SOURCE_FILE = /\.(?:go|rs|py|rb|java|kt|swift|cs|php|c|cc|cpp|h|hpp|(?<!\.d\.)ts|[jt]sx|vue|svelte|md)$/;
/** A path that the shell does not expand. */
const LITERAL_PATH = /^[^-~$*?{`<>&][^$*?{`<>]*$/;
const LEFT_GIT = /^ (?:delete mode \d+ (.+)|rename (.+) \(\d+%\))$/gm;
const BRINGS_IN = /^git (?:cherry-pick|merge|pull|revert) /;
const ENTERED_GIT = /^ create mode \d+ (.+)$/gm;
/** Git writes a rename as `a => b`, or as `dir/{a => b}/file`. */
const NEW_NAME = /\{(.*) => .*\}| => .*/;

/** The files that `sed -i` or `perl -i` was given: what is left after the options and the script. */
function editedInPlace(words: readonly string[]): string[] {
  const isScriptOption = (word = ""): boolean => /^-[a-zA-Z]*[ef]$/.test(word);
  const operands = words.filter((word, index) => word && !word.startsWith("-") && !isScriptOption(words[index - 1]));
  return words.some((word) => isScriptOption(word)) ? operands : operands.slice(1);
}

function changesOf({ program, redirects, text }: Step): [path: string, change: Change][] {
  const redirected = WRITES_CONTENT.test(program) && (redirects !== "" || program.includes("<<"));
  if ((!redirected && !CHANGES_FILES.test(program)) || SPARES_PROJECT.test(text)) return [];
  const typed = wordsOf(`${program}${redirects}`);
  const as = (change: Change, paths: string[]): [string, Change][] => paths.map((path) => [path, change]);
  if (!CHANGES_FILES.test(program)) {
    const index = typed.findLastIndex((word) => word.startsWith(">"));
    return index < 0 ? [] : as("edited", [unquoted(typed[index]?.replace(/^>+/, "") || (typed[index + 1] ?? ""))]);
  }
  const end = typed.findIndex((word) => /^[\d&]?[<>]/.test(word));
  const [name, ...words] = typed.slice(typed[0] === "git" ? 1 : 0, end < 0 ? undefined : end).map(unquoted);
  const operands = words.filter((word) => !word.startsWith("-"));
  if (name === "rm") return as("deleted", operands);
  if (name === "cp") return as("edited", operands.length === 2 ? operands.slice(1) : []);
  if (name === "tee")
    return as(
      "edited",
      operands.filter((path) => !/\.(?:log|out)$/.test(path)),
    );
  if (name !== "mv") return as("edited", editedInPlace(words));
  // A target with no extension may be a folder.
  const renamed = operands.length === 2 && /\.\w+$/.test(operands[1] ?? "");
  return [...as("moved", operands.slice(0, -1)), ...as("edited", renamed ? operands.slice(1) : [])];
}

const complainsOf = (output: string, path: string): boolean =>
  FILE_TROUBLE.test(output) && output.split("\n").some((line) => line.includes(path) && FILE_TROUBLE.test(line));

/** Files of the project that a command changed, where its words name them. `passed` if it is known to have. */
export function foldWrites(ledger: Ledger, step: Step, passed: boolean, output: string, at: At): void {
  for (const [typed, change] of changesOf(step)) {
    const path = LITERAL_PATH.test(typed) && pathFrom(ledger, step, typed);
    if (!path || (!passed && complainsOf(output, typed))) continue;
    const inProject = isInProject(ledger, path);
    // Most copies are backups or go into folders. One onto a listed file may bring it back.
    const onlyListed = step.program.startsWith("cp ") || !isPlaced(ledger, step, typed);
    if (
      onlyListed &&
      !ledger.files.some((file) => (change === "edited" ? file.path === path : isWithin(file.path, path)))
    )
      continue;
    if (change === "edited") {
      forgetMissedEdits(ledger, path);
      // Outside the project, most new files are scratch, while one that is edited in place was there before.
      if (inProject || (EDITS_IN_PLACE.test(step.program) && !isTemporary(path))) foldFile(ledger, path, change, at);
      continue;
    }
    // An `rm` that passed without `-f` shows that the file was there.
    const wasSource = passed && SOURCE_FILE.test(path) && inProject && /^rm (?!(?:.* )?-)/.test(step.program);
    const gone = ledger.files.map((file) => file.path).filter((known) => isWithin(known, path));
    for (const known of gone.length === 0 && (wasSource || step.program.startsWith("git ")) ? [path] : gone)
      foldFile(ledger, known, change, at);
  }
}

function listedFile(ledger: Ledger, step: Step, printed: string): Ledger["files"][number] | undefined {
  const path = pathFrom(ledger, step, printed);
  return ledger.files.find((known) => known.path === path);
}

/** A commit's summary tells of listed files that went unseen, as by a subagent's hand. */
export function foldCommitted(ledger: Ledger, step: Step, output: string, at: At): void {
  for (const [, removed, renamed = ""] of step.text.startsWith("git commit") ? output.matchAll(LEFT_GIT) : []) {
    const file = listedFile(ledger, step, removed ?? renamed.replace(NEW_NAME, "$1"));
    // After `git rm --cached` the file is still there, so it is not called deleted.
    if (file?.change === "created" || file?.change === "edited")
      foldFile(ledger, file.path, removed ? "removed from git" : "moved", at);
  }
}

/** A pick, a merge or a pull may bring back a file that is listed as gone. */
export function foldBroughtBack(ledger: Ledger, step: Step, output: string, at: At): void {
  for (const [, created = ""] of BRINGS_IN.test(step.text) ? output.matchAll(ENTERED_GIT) : []) {
    const file = listedFile(ledger, step, created);
    if (file?.change === "deleted" || file?.change === "moved") foldFile(ledger, file.path, "created", at);
  }
}
