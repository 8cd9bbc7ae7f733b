import { posix } from "node:path";
import { ERROR_LINE } from "../../text/cues.ts";
import { answersWith } from "./programs.ts";
import type { Step } from "./steps.ts";
import { showsFailedTest, type Verdict } from "./verdict.ts";

export interface Blame {
  /** The steps that may have failed. */
  suspects: Step[];
  /** Whether there is one, and it is known to have run and failed. */
  certain: boolean;
}

const CD_FAILED = /\bcd:.*no such file/i;
/** How the steps that prepare for a check complain. The check then never ran. */
const PREPARATION_FAILED =
  /^(?:mkdir|ls|cat|touch): |^fatal: pathspec|(?:activate|\.env|source:.*): No such file|source:\d*:? no such file/im;
const RUNS_TESTS = /test|spec|jest|mocha|phpunit/;
const BUILDS_GO_TREE = /\bgo (?:build|vet) (?:-\S+ )*\.\/\.\.\.$/;
const GO_ERROR = /^[\w./-]+\.go(?=:\d+:\d+: )/gm;

export const missedFolder = (output: string): boolean => CD_FAILED.test(output.slice(0, 500));

/** A search or a comparison answers by its exit status, unless a step before it shows that it went wrong. */
export function isAnswer(deciding: readonly Step[], exit: number, output: string, verdict: Verdict): boolean {
  if (!deciding.some(({ program }) => answersWith(program, exit))) return false;
  if (deciding.every(({ kind, program }) => kind === "inspection" || answersWith(program, exit))) return true;
  return verdict === "passed" || (!verdict && !ERROR_LINE.test(output.slice(-2000)));
}

/** `hidden` are the checks whose exit status the line did not return. */
export function blame(
  deciding: Step[],
  hidden: Step[],
  failed: boolean,
  verdict: Verdict,
  output: string,
): Blame | undefined {
  const checks = deciding.filter(({ kind }) => kind === "check");
  if (!failed) {
    const shown = hidden.length > 0 && (verdict === "failed" || verdict === "error");
    return shown ? { suspects: hidden, certain: hidden.length === 1 } : undefined;
  }
  const unprepared = !verdict && deciding[0]?.kind === "inspection" && PREPARATION_FAILED.test(output.slice(0, 500));
  if (unprepared || missedFolder(output)) return { suspects: checks, certain: false };
  const named = verdict === "failed" ? (checks.length > 0 ? checks : hidden) : [];
  const tests = checks.length > 1 ? checks.filter(({ program }) => RUNS_TESTS.test(program)) : [];
  if (tests.length > 0 && showsFailedTest(output)) return { suspects: tests, certain: false };
  if (named.length > 0) return { suspects: named, certain: named.length === 1 };
  const acting = deciding.filter(({ kind }) => kind === "action" || (kind === "check" && verdict !== "passed"));
  return { suspects: acting, certain: acting.length === 1 };
}

/** Go names every package that does not compile, and agents go on to test just those. */
export function brokenPartOf(command: string, output: string): string | undefined {
  const files = BUILDS_GO_TREE.test(command) ? (output.match(GO_ERROR) ?? []) : [];
  const packages = [...new Set(files.map((file) => `./${posix.dirname(file)}`))];
  return packages.length > 0 && packages.length <= 10 ? command.replace(/\S+$/, packages.join(" ")) : undefined;
}
