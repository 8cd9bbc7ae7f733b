import { clean } from "../../text/clean.ts";
import { shorten } from "../../text/shorten.ts";
import type { At, Ledger } from "../ledger.ts";
import { append } from "../lists.ts";
import { folderOf } from "./places.ts";
import type { Step } from "./steps.ts";

/** The names that git and its forges report: pull requests and the branch. */

export const MAX_ARTIFACTS = 40;
export const MAX_ARTIFACT_CHARS = 140;
export const MAX_BRANCH_CHARS = 200;
const OPENS = /^(?:gh|glab) (?:pr|mr|issue|release) create\b/;
const ADDRESS = /^(?<!already exists:\n)https:\/\/\S+\/[\w.]+$/m;

/** Git's word for a detached head, which Claude Code also records outside any repository. */
export const NO_BRANCH = "HEAD";
const NAMES_BRANCH = /^git (?:checkout|switch|commit|cherry-pick|revert)\b|^gh pr checkout\b/;
const BRANCH_REPORT =
  /^(?:(?:Switched to (?:a new |and reset )?branch|Already on) '(\S+)'|\[(\S+)(?: \(root-commit\))? [0-9a-f]{7,}\] |\[detached HEAD |Note: switching to )/gm;

export function foldOpened(ledger: Ledger, { program }: Step, rawOutput: string, at: At): void {
  const printed = OPENS.test(program) && ADDRESS.exec(clean(rawOutput))?.[0];
  if (!printed) return;
  const address = shorten(printed, MAX_ARTIFACT_CHARS);
  const last = ledger.artifacts.at(-1);
  if (last?.kind !== "opened" || last.address !== address)
    append(ledger.artifacts, { kind: "opened", at, address }, MAX_ARTIFACTS);
}

/** Codex records the branch only as a session starts. Any other folder may be another working tree. */
export function foldBranch(ledger: Ledger, steps: readonly Step[], rawOutput: string): void {
  const naming = steps.filter(({ kind, program }) => kind === "action" && NAMES_BRANCH.test(program));
  const isElsewhere = (step: Step): boolean => folderOf(ledger, step) !== "." || /\bgit -C |^docker/.test(step.text);
  if (naming.length === 0 || naming.some(isElsewhere)) return;
  const last = [...rawOutput.matchAll(BRANCH_REPORT)].at(-1);
  if (last) ledger.session.branch = shorten(clean(last[1] ?? last[2] ?? NO_BRANCH), MAX_BRANCH_CHARS);
}
