import type { Of } from "../transcript/event.ts";
import { isOwnCall } from "../transcript/own.ts";
import { takesMessage } from "./shell/programs.ts";
import { parseSteps, pipelineFrom, type Step } from "./shell/steps.ts";

/** Our commands and documents repeat old errors and verdicts, which must not be read as news. */

/** Stands for what was taken out. It names no cause, and is not the silence of a check that passed. */
const WITHHELD = "…";
/** Programs that pass lines on whole, without the options that cut, wrap or rewrite them. */
const KEEPS_LINES = /^(?:(?:[ef]?grep|rg)(?!.* -(?:-|[a-zA-Z]*[orzM]))|(?:cat|head|tail)(?!.* -(?:-|c)))(?: |$)/;
/** The history's title, and the mark that each of its other lines has. */
const HISTORY_LINE = /\[(?:\w+:)?L\d+\] |# History\s*$/;

/** A here-document is no part of a step's text, so any step that has one may be the one that names us. */
const mayNameUs = ({ text }: Step): boolean => isOwnCall(text) || text.includes("<<");

function printsHistoryLines(steps: readonly Step[], step: Step): boolean {
  if (!step.program.includes("history.md") || step.program.includes("state.md")) return false;
  return pipelineFrom(steps, step).every(({ program }) => KEEPS_LINES.test(program));
}

/** All from the first such line to the last, since a host that shortens an output may cut one of them in two. */
function withoutHistory(output: string): string {
  const lines = output.split("\n");
  const ours = lines.map((line) => HISTORY_LINE.test(line));
  const first = ours.indexOf(true);
  return first < 0 ? output : lines.toSpliced(first, ours.lastIndexOf(true) - first + 1, WITHHELD).join("\n");
}

/** The part of an output that is sure not to be ours. */
function othersOutput(steps: readonly Step[], output: string): string {
  const naming = steps.filter(mayNameUs);
  const printing = naming.filter(({ program }) => !takesMessage(program));
  if (naming.length === 0 || !printing.every((step) => printsHistoryLines(steps, step))) return WITHHELD;
  return printing.length > 0 ? withoutHistory(output) : output;
}

/** What a result tells of the agent's work. That is nothing if the call only consulted us and looked around. */
export function withoutOwnOutput(result: Of<"result">): Of<"result"> | undefined {
  const { tool, unrun, subject } = result.call;
  if (!isOwnCall(subject)) return result;
  const steps = tool === "shell" || unrun ? parseSteps(subject) : [];
  if (steps.every(({ kind }) => kind === "inspection")) return undefined;
  return unrun ? result : { ...result, rawOutput: othersOutput(steps, result.rawOutput) };
}
