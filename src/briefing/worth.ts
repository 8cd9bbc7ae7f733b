import type { At, Failure, Ledger, Run } from "../ledger/ledger.ts";

/** What facts and notes are worth, on the scale of the agent's passages, with which they compete for the last room. */

export const NOTE = 0.3;
/** A rule, a refusal, an open task or a running job. */
export const STILL_HOLDS = 0.15;
const COMMAND = 0.18;
const OPEN_FAILURE = 0.25;
/** Its cause may come back, as a linter's rule does. */
const SETTLED_FAILURE = 0.2;
const SLIP = 0.12;
const FILE = 0.07;
const ARTIFACT = 0.08;

/** What happened at the start of the thread keeps about a third of its worth. */
const fading = (at: At, { seq }: Ledger): number => Math.exp(1.2 * (at.seq / seq - 1));

export const commandWorth = ({ at, times }: Run, ledger: Ledger): number =>
  COMMAND * fading(at, ledger) * times ** 0.15;

export function failureWorth({ at, minor, rerun, times }: Failure, ledger: Ledger): number {
  return (minor ? SLIP : rerun ? SETTLED_FAILURE : OPEN_FAILURE) * fading(at, ledger) * times ** 0.2;
}

/** `age` is how many files were changed after it. A new file or a document has a name that the agent cannot guess. */
export function fileWorth({ path, change }: Ledger["files"][number], age: number): number {
  return (FILE * (change === "created" ? 1.7 : 1) * (path.endsWith(".md") ? 2 : 1)) / (1 + age / 20);
}

export const artifactWorth = (age: number): number => ARTIFACT / (1 + age / 8);
