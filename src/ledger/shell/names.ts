import { clean } from "../../text/clean.ts";
import { shorten } from "../../text/shorten.ts";
import type { At, Ledger } from "../ledger.ts";
import { append } from "../lists.ts";
import { folderOf } from "./places.ts";
import type { Step } from "./steps.ts";

/** The names that git and its forges report: commits, pull requests and the branch. */

/** What a command made that has a name of its own, by the program that reports it. */
const ARTIFACTS = [
  {
    program: /^git (?:commit|cherry-pick|revert)\b/,
    output: /^\[\S+(?: \(root-commit\))? [0-9a-f]{7,}\] .*/m,
    label: "commit",
  },
  {
    program: /^(?:gh|glab) (?:pr|mr|issue|release) create\b/,
    output: /^(?<!already exists:\n)https:\/\/\S+\/[\w.]+$/m,
    label: "opened",
  },
];

/** Git's word for a detached head, which Claude Code also records outside any repository. */
export const NO_BRANCH = "HEAD";
const NAMES_BRANCH = /^git (?:checkout|switch|commit|cherry-pick|revert)\b|^gh pr checkout\b/;
const BRANCH_REPORT =
  /^(?:(?:Switched to (?:a new |and reset )?branch|Already on) '(\S+)'|\[(\S+)(?: \(root-commit\))? [0-9a-f]{7,}\] |\[detached HEAD |Note: switching to )/gm;

export function foldArtifact(ledger: Ledger, { program }: Step, rawOutput: string, at: At): void {
  const artifact = ARTIFACTS.find((kind) => kind.program.test(program));
  const made = artifact?.output.exec(clean(rawOutput))?.[0];
  const text = made && `${artifact?.label} ${shorten(made, 140)}`;
  if (text && ledger.artifacts.at(-1)?.text !== text) append(ledger.artifacts, { at, text }, 40);
}

/** Codex records the branch only as a session starts. Any other folder may be another working tree. */
export function foldBranch(ledger: Ledger, steps: readonly Step[], rawOutput: string): void {
  const naming = steps.filter(({ kind, program }) => kind === "action" && NAMES_BRANCH.test(program));
  const isElsewhere = (step: Step): boolean => folderOf(ledger, step) !== "." || /\bgit -C |^docker/.test(step.text);
  if (naming.length === 0 || naming.some(isElsewhere)) return;
  const last = [...rawOutput.matchAll(BRANCH_REPORT)].at(-1);
  if (last) ledger.session.branch = shorten(clean(last[1] ?? last[2] ?? NO_BRANCH), 200);
}
