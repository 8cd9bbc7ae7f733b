import { isOpenFailure } from "../ledger/failures.ts";
import type { Artifact, Failure, Ledger, Refusal, Worker } from "../ledger/ledger.ts";
import { NO_BRANCH } from "../ledger/shell/names.ts";
import { isInProject } from "../ledger/shell/places.ts";
import { withoutOutdated } from "../ledger/since.ts";
import type { Section } from "../notes/sections.ts";
import { inline, quoteCommand, quoteOutput } from "../text/quote.ts";
import { count } from "../text/shorten.ts";
import { lineMark } from "../transcript/marks.ts";
import { rankCommands } from "./commands.ts";
import { describeFailure, describeFolder } from "./failures.ts";
import type { BriefingInput } from "./input.ts";
import { gainOf } from "./novelty.ts";
import { type Item, orderOf } from "./page.ts";
import { isOpenTask, planLines, staleTaskLines } from "./plan.ts";
import { artifactWorth, failureWorth, fileWorth, STILL_HOLDS } from "./worth.ts";

/** Facts of one kind, best first, and the share of the state that they get whatever else there is to say. */
export interface FactList {
  items: Item[];
  share: number;
  /** An `urgent` list comes before the notes. A `past` one tells of work that is over. */
  tier?: "urgent" | "past";
}

const SHOWN_DIRTY_FILES = 8;
const SHOWN_REPORT_CHARS = 120;
const SHOWN_ARTIFACT_CHARS = 110;
/** How a worker says that it could not do its task. Such a report is always quoted. */
const GAVE_UP =
  /\b(?:blocked|denied|unable to|need (?:\w+ )?(?:permission|ability)|can(?:no|')t (?:proceed|continue|complete))\b/i;
const FILE_CHANGE = {
  edited: "",
  created: " (created)",
  deleted: " (deleted)",
  moved: " (moved away)",
  "removed from git": " (removed from git)",
  "restored by git": " (uncommitted edits discarded)",
};
const WORKER_STATUS = {
  running: "RUNNING (no end recorded)",
  idle: "idle when last heard from",
  finished: "finished",
  failed: "failed",
  stopped: "stopped",
  unknown: "status unknown (its end was not recorded)",
};

function listOf<T>(
  section: Section,
  group: number,
  share: number,
  entries: readonly T[],
  describe: (entry: T) => Pick<Item, "text" | "at">,
  worth: (entry: T, index: number) => number = () => 0,
): FactList {
  const items = entries.map((entry, index): Item => {
    const { text, at } = describe(entry);
    const gain = gainOf(worth(entry, index), text.length);
    return { section, text, at, order: orderOf(group, at?.seq ?? index), gain };
  });
  return { items, share };
}

const urgent = (list: FactList): FactList => ({ ...list, tier: "urgent" });
const past = (list: FactList): FactList => ({ ...list, tier: "past" });

function describeRefusal({ text, folder, ran }: Refusal, { sources }: BriefingInput): string {
  return `The user refused ${quoteCommand(text, 100)}${describeFolder(folder)}${ran ? `; such a call ran later ${lineMark(ran, sources)}` : ""}`;
}

function describeWorker({ id, type, label, status, report }: Worker, withReport: boolean): string {
  const name = label && `: ${type === "shell" ? quoteCommand(label, 120) : inline(label, 90)}`;
  const telling = withReport || GAVE_UP.test(report.slice(0, SHOWN_REPORT_CHARS));
  const said = telling && report ? `; its report began ${quoteOutput(report, SHOWN_REPORT_CHARS)}` : "";
  return `${type === "shell" ? "Background shell" : "Subagent"} ${inline(id, 60)}, ${WORKER_STATUS[status]}${name}${said}`;
}

function describeArtifact(made: Artifact, { git, ledger }: BriefingInput): string {
  if (made.kind === "opened") return `opened ${quoteOutput(made.address, SHOWN_ARTIFACT_CHARS)}`;
  const { branch, hash, subject, since } = made;
  const elsewhere =
    branch === (git?.branch ?? ledger.session.branch) ? "" : ` on ${inline(branch, SHOWN_ARTIFACT_CHARS)}`;
  return `commit ${hash}${elsewhere} ${quoteOutput(subject, SHOWN_ARTIFACT_CHARS)}${since ? ` (branch ${since} since)` : ""}`;
}

function withoutGit({ session: { branch }, workers }: Ledger): string[] {
  return [
    ...(branch && branch !== NO_BRANCH ? [`Git branch when last recorded: ${inline(branch, 200)}`] : []),
    // Their edits are in their own transcripts, and only git's dirty files would show them.
    ...(workers.some(({ type }) => type === "agent") ? ["Any files that subagents changed are not listed."] : []),
  ];
}

function gitLines({ git, ledger }: BriefingInput): string[] {
  if (!git) return withoutGit(ledger);
  const { folder, branch, head, dirty } = git;
  const more = dirty.length > SHOWN_DIRTY_FILES ? ", …" : "";
  const changes =
    dirty.length === 0
      ? "clean"
      : `${count(dirty.length, "dirty file")}: ${dirty.slice(0, SHOWN_DIRTY_FILES).join(", ")}${more}`;
  return [inline(`Git in ${folder}: branch ${branch}, HEAD ${head}, ${changes}`, 600)];
}

function relativeTo(ledger: Ledger, path: string): string {
  return isInProject(ledger, path) ? path.slice(ledger.session.cwd.length + 1) : path;
}

/** Every computed fact, in the order in which the lists are given room. */
export function factLists(input: BriefingInput): FactList[] {
  const ledger = withoutOutdated(input.ledger);
  const { tasks, workers, failures } = ledger;
  const said = (text: string): Pick<Item, "text"> => ({ text });
  const task = ({ at, id, text, status }: Ledger["tasks"][number]): Pick<Item, "text" | "at"> => ({
    at,
    text: inline(`#${id} ${status}: ${text}`),
  });
  const failure = (entry: Failure): Pick<Item, "text" | "at"> => ({
    at: entry.at,
    text: describeFailure(entry, input),
  });
  const holds = (): number => STILL_HOLDS;
  const lesson = (entry: Failure): number => failureWorth(entry, ledger);
  const commands = rankCommands(ledger);
  const ended = workers.filter(({ status }) => status !== "running").reverse();
  const inForce = [
    listOf("Active Plan", -1, 1, planLines(input), (line) => line),
    listOf("Current Phase", -1, 1, ledger.planning ? ["Plan mode is on."] : [], said),
    listOf(
      "Worker Topology",
      -2,
      0.3,
      workers.filter(({ status }) => status === "running").reverse(),
      (worker) => ({
        at: worker.at,
        text: describeWorker(worker, false),
      }),
      holds,
    ),
    listOf("TaskList Summary", -1, 0.02, staleTaskLines(ledger), (line) => line, holds),
    listOf("TaskList Summary", 1, 0.2, tasks.filter(isOpenTask), task, holds),
  ];
  return [
    ...inForce.map(urgent),
    listOf(
      "Constraints and Blockers",
      -1,
      0.06,
      ledger.refusals.toReversed(),
      (refusal) => ({
        at: refusal.at,
        text: describeRefusal(refusal, input),
      }),
      holds,
    ),
    listOf(
      "Worker Topology",
      -1,
      0.06,
      ledger.detached.toReversed(),
      ({ at, text }) => ({ at, text: `Left in the background, and may still run: ${quoteCommand(text)}` }),
      holds,
    ),
    listOf("Editing Files", -1, 0.1, gitLines(input), said),
    listOf("Failed Attempts", 1, 0.08, failures.filter(isOpenFailure).reverse(), failure, lesson),
    { items: commands.checks, share: 0.06 },
    listOf(
      "Editing Files",
      1,
      0.05,
      ledger.files.toReversed(),
      ({ at, path, change }) => ({
        at,
        text: inline(relativeTo(ledger, path), 300) + FILE_CHANGE[change],
      }),
      fileWorth,
    ),
    listOf(
      "Editing Files",
      2,
      0.02,
      ledger.artifacts.toReversed(),
      (made) => ({ at: made.at, text: describeArtifact(made, input) }),
      (_made, age) => artifactWorth(age),
    ),
    listOf("Skills Invoked", 1, 0.03, ledger.skills.toReversed(), ({ at, text }) => ({ at, text: inline(text) })),
    listOf("Worker Topology", 2, 0.02, ledger.panes.toReversed(), ({ at, text }) => ({
      at,
      text: `tmux target ${quoteCommand(text)}`,
    })),
    past(
      listOf("Worker Topology", 1, 0.025, ended, (worker) => ({
        at: worker.at,
        text: describeWorker(worker, worker === ended[0]),
      })),
    ),
    { items: commands.others, share: 0.02 },
    past(listOf("TaskList Summary", 2, 0.02, tasks.filter((entry) => !isOpenTask(entry)).reverse(), task)),
    listOf("Failed Attempts", 2, 0, failures.filter((entry) => !isOpenFailure(entry)).reverse(), failure, lesson),
  ];
}
