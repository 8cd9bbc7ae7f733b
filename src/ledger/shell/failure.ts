import { oneLine, shorten } from "../../text/shorten.ts";
import { type Of, typedOf } from "../../transcript/event.ts";
import { causeOf } from "../cause.ts";
import { MAX_WHAT_CHARS } from "../failures.ts";
import type { Failure, Ledger } from "../ledger.ts";
import { isSlip } from "../slips.ts";
import { type Blame, brokenPartOf, compileOf } from "./blame.ts";
import { failedTests } from "./named-tests.ts";
import { commandOf, isInScratch, isTemporary, MAX_COMMAND_CHARS } from "./places.ts";
import { setsScene } from "./programs.ts";
import { suspectOf } from "./reruns.ts";
import type { Step } from "./steps.ts";

/** What a search prints may quote any error. Only its own complaint says why it failed. */
const SEARCH_COMPLAINT = /^(?:rg|[ef]?grep|find): .*[^:\n]$/m;
/** A lookup that misses exits with 1 or 2. A higher status, as of a timeout, may be due to any step. */
const MAX_LOOKUP_EXIT = 2;

const RUNS_FILE = /^(?:go run|node|bun(?: run)?|tsx|python[\d.]*|ruby|(?:ba|z)?sh) (\S+)/;
const SEARCHES = /^(?:rg|[ef]?grep) /;

const looks = ({ kind }: Step): boolean => kind === "inspection";

/** What is kept of a line that failed. */
export function failureOf(
  ledger: Ledger,
  { call, rawOutput, exit = 0 }: Of<"result">,
  steps: readonly Step[],
  blamed: Blame,
  baseline: readonly Step[],
): Omit<Failure, "at" | "times"> {
  const line = call.subject.slice(0, MAX_COMMAND_CHARS);
  // The end of a pipeline, such as `head`, does not stand for the line. A lone command does.
  const lone = steps.filter(({ program }) => !setsScene(program));
  const suspects = blamed.suspects.length === 0 && lone.length === 1 ? lone : blamed.suspects;
  const commands = [...new Set(suspects.map((step) => commandOf(ledger, step)))];
  const typed = oneLine(typedOf(call).slice(0, MAX_COMMAND_CHARS)).replace(`cd ${ledger.session.cwd} && `, "");
  // Filters and labels around a check are noise, and a long line would be cut before the action that failed.
  const tells = ({ kind, text }: Step): boolean =>
    kind === "check" || (kind === "action" && typed.length > MAX_WHAT_CHARS && !text.includes("<<"));
  const bySuspects = !blamed.unreached && suspects.length > 0 && suspects.every(tells);
  const deciding = exit <= MAX_LOOKUP_EXIT ? steps.filter(({ decides }) => decides) : [];
  const looked = (suspects.length > 0 ? suspects : deciding.length > 0 ? deciding : steps).every(looks);
  const muted =
    lone.length === 1 &&
    lone.some(({ program, redirects }) => SEARCHES.test(program) && redirects.includes("2>/dev/null"));
  const cause = muted ? "" : causeOf((steps.every(looks) && SEARCH_COMPLAINT.exec(rawOutput)?.[0]) || rawOutput);
  // A check whose exit status the line dropped may have failed too, and printed that cause.
  const shared = exit > 0 && steps.some((step) => step.kind === "check" && !step.decides && !suspects.includes(step));
  const onBaseline = suspects.length > 0 && suspects.every((step) => baseline.includes(step));
  const onCopy = commands.length > 0 && commands.every(isInScratch);
  // A script in a temporary folder is an experiment, and the next try has another name.
  const tries = isTemporary(RUNS_FILE.exec(suspects.at(-1)?.program ?? "")?.[1] ?? "");
  const only = commands.length === 1 ? commands[0] : undefined;
  return {
    what: shorten(bySuspects ? oneLine(commands.join(", ")) : typed, MAX_WHAT_CHARS),
    folder: bySuspects ? undefined : call.folder?.slice(0, MAX_WHAT_CHARS),
    several: bySuspects && (!only || shared),
    setAside: onBaseline,
    cause,
    minor: onBaseline || onCopy || tries || looked || !!call.slip || isSlip(line, rawOutput, cause),
    suspects: (commands.length > 0 ? commands : [line]).map(suspectOf),
    tests: failedTests(rawOutput),
    brokenPart: only && brokenPartOf(only, rawOutput),
    compile: only && compileOf(only, rawOutput),
  };
}
