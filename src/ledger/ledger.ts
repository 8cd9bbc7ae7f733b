import * as v from "valibot";
import { CHANNELS, FILE_CHANGES, PLAN_STATUSES, WORKER_STATUSES } from "../transcript/event.ts";
import { Delivery } from "./delivery.ts";

/** `seq` counts events across all of a thread's files, and so gives their order in time. */
export const At = v.object({ file: v.number(), line: v.number(), seq: v.number() });
export type At = v.InferOutput<typeof At>;

const Quote = v.object({ at: At, text: v.string() });
export type Quote = v.InferOutput<typeof Quote>;

/** `lasting` is the worth that a passage keeps however old it gets; `passing` fades. */
const Piece = v.object({
  index: v.number(),
  text: v.string(),
  needs: v.optional(v.number()),
  lasting: v.number(),
  passing: v.number(),
});
export type Piece = v.InferOutput<typeof Piece>;

/** One thing that the user said. */
const UserMessage = v.object({
  at: At,
  via: v.picklist(CHANNELS),
  /** The question answered, or the call refused. */
  about: v.string(),
  pieces: v.array(Piece),
  /** How many pieces and characters it had, before any were dropped. */
  pieceCount: v.number(),
  length: v.number(),
  /** The ledger's `promptBytes` just before it. Absent when this thread's host never had it as a prompt. */
  bytesBefore: v.optional(v.number()),
  /** When it was said, if the host recorded that. Only this orders the words of two sessions. */
  time: v.string(),
});
export type UserMessage = v.InferOutput<typeof UserMessage>;

/** One thing that the agent said, and the circumstances that give it weight. */
const Message = v.object({
  at: At,
  text: v.string(),
  final: v.boolean(),
  afterFailure: v.boolean(),
  /** Worked out only when messages must be dropped. */
  worth: v.optional(v.number()),
});
export type Message = v.InferOutput<typeof Message>;

/** `unseen`: the command's own exit status was hidden, as by a pipe. `clean`: so it was, but a failure would have shown. */
const RunStatus = v.picklist(["passed", "failed", "unseen", "clean"]);
export type RunStatus = v.InferOutput<typeof RunStatus>;

const Run = v.object({ at: At, command: v.string(), check: v.boolean(), status: RunStatus, times: v.number() });
export type Run = v.InferOutput<typeof Run>;

/**
 * What is known of a later run, from the least to the most. `untold`: its outcome was not shown. `named`: it was a clean
 * run of just the tests that the failure named. `unseen`: it hid its exit status but looked clean. `similar`: another
 * command that does as much passed.
 */
export const RERUN_STATUSES = ["untold", "named", "unseen", "similar", "passed"] as const;
const RerunStatus = v.picklist(RERUN_STATUSES);
export type RerunStatus = v.InferOutput<typeof RerunStatus>;

const Failure = v.object({
  at: At,
  what: v.string(),
  /** Where the host ran it, if `what` does not say. */
  folder: v.optional(v.string()),
  /** `what` only lists the suspects, and is no line that was typed. */
  several: v.optional(v.boolean()),
  /** It ran without the agent's changes. */
  setAside: v.optional(v.boolean()),
  cause: v.string(),
  exit: v.optional(v.number()),
  times: v.number(),
  /** A slip while looking around, such as a mistyped path, or a trial on other code than the project's as it stands. */
  minor: v.boolean(),
  /** The host turned the call away for its form, so it reads otherwise when it is tried again. */
  malformed: v.optional(v.boolean()),
  /** The commands that may be to blame, each with its best run since. Only one of the same `kin` can stand for it. */
  suspects: v.array(v.object({ command: v.string(), kin: v.string(), since: v.optional(RerunStatus) })),
  /** The lone suspect, cut down to the packages that did not compile. */
  brokenPart: v.optional(v.string()),
  /** A command that only compiles what the lone suspect could not. */
  compile: v.optional(v.string()),
  /** The tests that its output named as failed. */
  tests: v.optional(v.array(v.string())),
  rerun: v.optional(v.object({ at: At, status: RerunStatus })),
});
export type Failure = v.InferOutput<typeof Failure>;

const Refusal = v.object({
  ...Quote.entries,
  folder: v.optional(v.string()),
  /** Those of its commands that have not run since. */
  withheld: v.array(v.string()),
  ran: v.optional(At),
});
export type Refusal = v.InferOutput<typeof Refusal>;

/** What last happened to a file. Only commands tell of those beyond the hosts' own. */
const Change = v.picklist([...FILE_CHANGES, "moved", "removed from git", "restored by git"]);
export type Change = v.InferOutput<typeof Change>;

const Commit = v.object({
  kind: v.literal("commit"),
  at: At,
  branch: v.string(),
  hash: v.string(),
  subject: v.string(),
  /** The working tree that it was made in. */
  tree: v.string(),
  /** What may have taken it off its branch. */
  since: v.optional(v.picklist(["rebased", "reset", "rewritten"])),
});
export type Commit = v.InferOutput<typeof Commit>;

/** A pull request, an issue or a release. */
const Opened = v.object({ kind: v.literal("opened"), at: At, address: v.string() });

const Artifact = v.variant("kind", [Commit, Opened]);
export type Artifact = v.InferOutput<typeof Artifact>;

const Worker = v.object({
  at: At,
  id: v.string(),
  type: v.picklist(["agent", "shell"]),
  label: v.string(),
  status: v.picklist(WORKER_STATUSES),
  report: v.string(),
  /** Of a job whose end the host may never record: how many more turns may end before its status is unknown. */
  turnsLeft: v.optional(v.number()),
});
export type Worker = v.InferOutput<typeof Worker>;

const Plan = v.object({
  at: At,
  path: v.string(),
  title: v.string(),
  /** `declined`: its dialog was refused, as it also is by a user who only wants a word first. `rejected` takes words. */
  status: v.picklist([...PLAN_STATUSES, "declined"]),
  /** Since its status last changed. */
  edited: v.boolean(),
  requests: v.number(),
});
export type Plan = v.InferOutput<typeof Plan>;

const Request = v.object({
  ...Quote.entries,
  /** Before it was shortened. */
  length: v.number(),
  about: v.string(),
  /** `replied`: the agent's last word looked final, but the host has not closed the turn. */
  status: v.picklist(["open", "replied", "answered", "resumed", "interrupted", "failed"]),
});

/** All that is known of a thread. Every list is bounded, so its size does not follow the transcript's. */
export const Ledger = v.object({
  seq: v.number(),
  session: v.object({
    cwd: v.string(),
    branch: v.string(),
    model: v.string(),
    provider: v.string(),
  }),
  delivery: Delivery,
  /** By file, the last line in which anything was said or done. */
  latest: v.array(v.number()),
  /** The last thing that the agent said or did. */
  acted: v.optional(At),

  words: v.array(UserMessage),
  pins: v.array(Quote),
  /** Pins that the user lifted, as they are compared. Notes may still quote them. */
  unpinned: v.array(v.string()),
  assignments: v.array(Quote),
  request: v.optional(Request),
  /** The agent's last question, until the user speaks. */
  question: v.optional(Quote),
  promptBytes: v.number(),
  /** The text of a `/compact` that compacted nothing, and how many compactions there had been by then. */
  focus: v.optional(v.object({ text: v.string(), compactions: v.number() })),
  /** The turn under way: where its words begin, what the agent said and did in it, and how the last step went. */
  turn: v.object({
    from: v.number(),
    echo: v.string(),
    /** The agent began by taking note of what was said. */
    noted: v.optional(v.boolean()),
    interrupted: v.boolean(),
    failed: v.boolean(),
    /** Only one of our own skills is at work. */
    aside: v.boolean(),
    /** What the agent asked in such an aside. A "yes" answers that, and not the question from before it. */
    askedAside: v.optional(v.string()),
    /** What its request took the place of. */
    before: v.optional(v.object({ request: v.optional(Request), question: v.optional(Quote) })),
  }),

  messages: v.array(Message),
  messageChars: v.number(),
  /** Blocks that the agent wrote for a manual save. */
  saves: v.array(Quote),

  plan: v.optional(Plan),
  planning: v.boolean(),
  goal: v.optional(v.object({ ...Quote.entries, status: v.string() })),
  tasks: v.array(v.object({ ...Quote.entries, id: v.string(), status: v.string() })),
  tasksUpdated: v.optional(At),
  workers: v.array(Worker),
  panes: v.array(Quote),
  /** Processes and containers that commands left running. */
  detached: v.array(v.object({ ...Quote.entries, container: v.boolean() })),
  skills: v.array(Quote),
  files: v.array(v.object({ at: At, path: v.string(), change: Change })),
  /** Commits and pull requests that commands reported. */
  artifacts: v.array(Artifact),
  /** The last commit that printed no name, and so is not among them. */
  unlisted: v.optional(At),
  runs: v.array(Run),
  /** The `git stash` since which runs have been without the agent's changes. */
  stashed: v.optional(At),
  failures: v.array(Failure),
  refusals: v.array(Refusal),
});
export type Ledger = v.InferOutput<typeof Ledger>;

export function emptyLedger(): Ledger {
  return {
    seq: 0,
    session: { cwd: "", branch: "", model: "", provider: "" },
    delivery: { compactions: 0, boundary: "", given: [] },
    latest: [],
    words: [],
    pins: [],
    unpinned: [],
    assignments: [],
    promptBytes: 0,
    turn: { from: 0, echo: "", interrupted: false, failed: false, aside: false },
    messages: [],
    messageChars: 0,
    saves: [],
    planning: false,
    tasks: [],
    workers: [],
    panes: [],
    detached: [],
    skills: [],
    files: [],
    artifacts: [],
    runs: [],
    failures: [],
    refusals: [],
  };
}
