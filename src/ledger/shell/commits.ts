import { clean } from "../../text/clean.ts";
import { shorten } from "../../text/shorten.ts";
import type { Artifact, At, Commit, Ledger } from "../ledger.ts";
import { append } from "../lists.ts";
import { MAX_ARTIFACT_CHARS, MAX_ARTIFACTS, MAX_BRANCH_CHARS, NO_BRANCH } from "./names.ts";
import { folderOf } from "./places.ts";
import { type Step, unquoted, wordsOf } from "./steps.ts";

/** The commits that commands reported, less those that an amend or a reset took back. */

const CHANGES_HISTORY = /^git (commit|cherry-pick|revert|reset|rebase|pull)(?: |$)/;
const SWITCHES = /^git (?:checkout|switch) (?!(?:.* )?-- )|^gh pr checkout\b/;
const RECEIPT = /^\[(\S+)(?: \(root-commit\))? ([0-9a-f]{7,64})\] (.*)/gm;
const LOG_LINE = /^([0-9a-f]{7,64}) (?:\(HEAD[^)]*\) )?(.+)/gm;
/** The newest commits of the branch that is checked out. */
const OWN_LOG = /^git log(?: --oneline| -\d+| -n ?\d+)+$/;
const MAX_LOG_CHARS = 4000;
const MESSAGE = /^git commit .*?-[a-z]*m (["'])(.+?)\1/;
const REBASED = /Successfully rebased and updated refs\/heads\/(\S+)\./;
const QUIET = /^(?:--quiet|-[as]*q[asm]*)$/;
const RESET_MODE = /^--(?:soft|mixed|hard|keep|merge)$/;
/** With no mode given, any other operand of a reset may be a path. */
const REVISION = /^(?:(?:HEAD|@)[~^@]|ORIG_HEAD$|[0-9a-f]{7,40}(?:[~^]|$)|(?:origin|upstream)\/|main$|master$)/;
const STEPS_BACK = /^(?:HEAD|@)(?:~(\d+)|([~^]+))$/;

/** A step among those of its line. `done` if it is not known to have failed or to be under way. */
interface Ran {
  line: string;
  steps: readonly Step[];
  step: Step;
  done: boolean;
  output: string;
  at: At;
}

export const isCommit = (made: Artifact): made is Commit => made.kind === "commit";
const isSame = (a: Commit, b: Commit): boolean => a.hash === b.hash && a.branch === b.branch && a.subject === b.subject;
const isQuiet = ({ program }: Step): boolean => wordsOf(program).some((word) => QUIET.test(word));
const printsReceipt = (step: Step): boolean =>
  /^git (?:commit|cherry-pick|revert)\b/.test(step.program) && !isQuiet(step);
const stepsBefore = ({ steps, step }: Ran): Step[] => steps.slice(0, steps.indexOf(step));
const onBranch = ({ artifacts }: Ledger, branch: string | undefined): Commit[] =>
  artifacts.filter(isCommit).filter((made) => made.branch === branch);

export const lastCommit = ({ artifacts }: Ledger): Commit | undefined => artifacts.findLast(isCommit);

function treeOf(ledger: Ledger, step: Step): string {
  const given = /\bgit -C ("[^"]*"|\S+)/.exec(step.text)?.[1];
  return folderOf(ledger, given ? { ...step, folder: unquoted(given) } : step).slice(0, 300);
}

/** The listed commits of the branch that a step ran on. Only the project's own branch is recorded. */
function commitsAt(ledger: Ledger, ran: Ran): Commit[] {
  if (stepsBefore(ran).some(({ program }) => SWITCHES.test(program))) return [];
  const tree = treeOf(ledger, ran.step);
  const { branch } = ledger.session;
  const last = ledger.artifacts.filter(isCommit).findLast((made) => made.tree === tree);
  return onBranch(ledger, tree === "." && branch && branch !== NO_BRANCH ? branch : last?.branch);
}

/** Those that are known to be the newest, since no commit without a name followed them. */
const onTop = ({ unlisted }: Ledger, commits: readonly Commit[]): Commit[] =>
  commits.filter(({ at }) => at.seq > (unlisted?.seq ?? 0));

function drop(ledger: Ledger, gone: readonly Artifact[]): void {
  ledger.artifacts = ledger.artifacts.filter((made) => !gone.includes(made));
}

type Named = Pick<Commit, "branch" | "hash" | "subject">;

/** The receipts of a line come in the order of its steps. */
function inReceipt(ran: Ran): Named | undefined {
  const receipts = printsReceipt(ran.step) ? [...clean(ran.output).matchAll(RECEIPT)] : [];
  const [, branch, hash = "", subject = ""] = receipts[stepsBefore(ran).filter(printsReceipt).length] ?? [];
  return branch ? { branch, hash, subject } : undefined;
}

/** A quiet commit on the project's branch, as a later `git log --oneline` of its line shows it. */
function inLog(ledger: Ledger, { line, steps, step, output }: Ran): Named | undefined {
  const message = isQuiet(step) && MESSAGE.exec(step.program)?.[2];
  const { branch } = ledger.session;
  if (!message || !branch || treeOf(ledger, step) !== "." || steps.some(({ program }) => SWITCHES.test(program)))
    return undefined;
  // Only a log that the commit had to pass for is sure to show it, and then at its top.
  const [from, log] = [steps.indexOf(step), steps.findIndex(({ program }) => program.startsWith("git log "))];
  const between = steps.slice(from, log);
  if (log <= from || between.some(({ next }) => next !== "&&")) return undefined;
  const place = between.filter(({ program }) => program.startsWith("git commit ")).length - 1;
  const [, hash, subject = ""] = [...clean(output).matchAll(LOG_LINE)][place] ?? [];
  // The step is on one line by now, so its message goes on past the subject. A here-document is only in the line.
  const isOwn = message.includes("<<") ? line.includes(`\n${subject}\n`) : `${message} `.startsWith(`${subject} `);
  return hash && isOwn ? { branch, hash, subject } : undefined;
}

/** The commit that a step reported. */
function reportedBy(ledger: Ledger, ran: Ran): Commit | undefined {
  const { step, at } = ran;
  const named = inReceipt(ran) ?? inLog(ledger, ran);
  if (!named) return undefined;
  const { branch, hash, subject } = named;
  return {
    kind: "commit",
    at,
    branch: shorten(branch, MAX_BRANCH_CHARS),
    hash,
    subject: shorten(subject, MAX_ARTIFACT_CHARS),
    tree: treeOf(ledger, step),
  };
}

function foldCommit(ledger: Ledger, ran: Ran): void {
  const { step, done, at } = ran;
  const made = reportedBy(ledger, ran);
  if (made ? ledger.artifacts.some((other) => isCommit(other) && isSame(other, made)) : !done) return;
  if (wordsOf(step.program).includes("--amend") && (made || step.decides || isQuiet(step)))
    drop(ledger, onTop(ledger, made ? onBranch(ledger, made.branch) : commitsAt(ledger, ran)).slice(-1));
  if (made) append(ledger.artifacts, made, MAX_ARTIFACTS);
  else ledger.unlisted = at;
}

/** Where a reset moves the branch to. One that only unstages or discards changes moves it nowhere. */
function targetOf({ program }: Step): string | undefined {
  const words = wordsOf(program).slice(2).map(unquoted);
  const [target, ...paths] = words.filter((word) => !word.startsWith("-"));
  if (!target || target === "HEAD" || target === "@" || paths.length > 0 || words.includes("--")) return undefined;
  return REVISION.test(target) || words.some((word) => RESET_MODE.test(word)) ? target : undefined;
}

function foldReset(ledger: Ledger, ran: Ran): void {
  const target = targetOf(ran.step);
  if (!target || !(ran.done || ran.output.includes("HEAD is now at "))) return;
  const commits = commitsAt(ledger, ran);
  const hash = /^[0-9a-f]{7,40}$/.test(target) ? target.slice(0, 7) : undefined;
  const kept = commits.findLastIndex((commit) => hash && commit.hash.startsWith(hash));
  const [, count, marks = ""] = STEPS_BACK.exec(target) ?? [];
  const back = count ? Number(count) : marks.length;
  const top = onTop(ledger, commits);
  if (kept >= 0) drop(ledger, commits.slice(kept + 1));
  else if (back > 0 && (back <= top.length || top.length === commits.length)) drop(ledger, top.slice(-back));
  else for (const commit of commits) commit.since = "reset";
}

/** A history that was rewritten outside the session shows in a log: it has a listed commit's subject under another hash. */
export function foldLog(ledger: Ledger, ran: Ran): void {
  if (!OWN_LOG.test(ran.step.program)) return;
  const logged = [...clean(ran.output.slice(0, MAX_LOG_CHARS)).matchAll(LOG_LINE)];
  for (const commit of commitsAt(ledger, ran)) {
    const namesakes = logged.filter(([, , subject]) => subject === commit.subject);
    const isOther = ([, hash = ""]: RegExpExecArray): boolean => !hash.startsWith(commit.hash.slice(0, 7));
    if (commit.at.seq < ran.at.seq && namesakes.length > 0 && namesakes.every(isOther)) commit.since ??= "rewritten";
  }
}

export function foldHistory(ledger: Ledger, ran: Ran): void {
  const verb = CHANGES_HISTORY.exec(ran.step.program)?.[1];
  if (verb === "reset") foldReset(ledger, ran);
  else if (verb === "rebase" || verb === "pull")
    for (const commit of onBranch(ledger, REBASED.exec(ran.output)?.[1])) commit.since = "rebased";
  else if (verb) foldCommit(ledger, ran);
}
