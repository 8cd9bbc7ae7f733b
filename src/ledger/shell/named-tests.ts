import { clean } from "../../text/clean.ts";
import type { Failure } from "../ledger.ts";
import { scopeOf } from "./scope.ts";

/** After a whole suite has failed, agents often run only the tests that it named. */

/** A failed test as Go, pytest and Cargo name it, or its file as Jest and Vitest do. */
const NAMES = /--- FAIL: (\w+)|\bFAILED (\S+\.py::[\w:]+)|^test (\S+) \.\.\. FAILED|\bFAIL +(\S+\.[cm]?[jt]sx?)\b/gm;
const MAX_NAMES = 10;
/** The output may then lack a part that failed with no test to name. */
const UNNAMED = /\[(?:build|setup) failed\]|\btruncated\b/;
const RAN_NOTHING = /\[no tests to run\]|\b0 passed/;
/** A shorter filter would match by chance. */
const MIN_FILTER_CHARS = 6;

export function failedTests(output: string): string[] | undefined {
  if (!output.includes("FAIL") || UNNAMED.test(output)) return undefined;
  const names = new Set([...clean(output).matchAll(NAMES)].map((match) => match.slice(1).join("").slice(0, 200)));
  return names.size > 0 && names.size <= MAX_NAMES ? [...names] : undefined;
}

/** Whether a log names every one of them as passed, as Go's does, and none as failed. */
export const showsNamedTestsPass = (log: string, { tests }: Failure): boolean =>
  !!tests?.every((name) => log.includes(`--- PASS: ${name} (`)) && !log.includes("FAIL");

/** Whether a clean check picked every test that a failure named, and ran them as that had. */
export function runsNamedTests(command: string, output: string, { tests, suspects }: Failure): boolean {
  if (!tests || suspects.length > 1) return false;
  const [now, then] = [scopeOf(command), scopeOf(suspects[0]?.command ?? "")];
  if (!now || !then || now.skips.length > 0) return false;
  // A task runner hides its settings, so only those of the same tool can be compared.
  const conditions = [...then.settings, ...then.extras];
  if (now.tool === then.tool && !conditions.every((one) => [...now.settings, ...now.extras].includes(one)))
    return false;
  const filters = [...now.picks.values()].flat();
  const isPicked = (name: string): boolean =>
    filters.length > 0
      ? !name.includes(".") && filters.some((part) => part.length >= MIN_FILTER_CHARS && name.includes(part))
      : [name, name.split("::")[0]].some((part) => `${command} `.includes(` ${part} `));
  return tests.every(isPicked) && !RAN_NOTHING.test(output);
}
