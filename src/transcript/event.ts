export const HOST_NAMES = ["claude", "codex"] as const;
export type HostName = (typeof HOST_NAMES)[number];

/** How a person's words reached the agent. */
export const CHANNELS = ["prompt", "midturn", "answer", "refusal", "command"] as const;
export type Channel = (typeof CHANNELS)[number];

/** Words that come any other way fall within a turn that is under way. */
export const opensTurn = (via: Channel): boolean => via === "prompt" || via === "command";

export const TOOL_KINDS = ["shell", "read", "edit", "other"] as const;
export const WORKER_STATUSES = ["running", "idle", "finished", "failed", "stopped", "unknown"] as const;
export type WorkerStatus = (typeof WORKER_STATUSES)[number];
export const PLAN_STATUSES = ["draft", "proposed", "approved", "rejected"] as const;
export const FILE_CHANGES = ["created", "edited", "deleted"] as const;
export type FileChange = (typeof FILE_CHANGES)[number];

export interface Call {
  tool: (typeof TOOL_KINDS)[number];
  name: string;
  /** The command, the path or whatever else says what the call was about. */
  subject: string;
  /** Where the host ran a command, if the reader put a `cd` to there before what was typed. */
  folder?: string | undefined;
  /** The files of an edit whose subject may list several. */
  rawPaths?: string[] | undefined;
  /** The user ran it, not the agent. */
  byUser?: boolean | undefined;
  /**
   * Why its failure says nothing of the project, if the host's tool or wording shows that. `minor`: the tool only looks
   * around or keeps the host's books, or the host wants the same done another way. `malformed`: its arguments did not fit.
   */
  slip?: "minor" | "malformed" | undefined;
  /** The subject is a command, but the result is only the host's notice: it did not run, or has not ended. */
  unrun?: boolean | undefined;
  line: number;
}

/** The call for a result that is only a notice. The command did not run, or has not ended. */
export function unrun(call: Call): Call {
  return call.tool === "shell" ? { ...call, tool: "other", unrun: true } : call;
}

export const entering = (folder: string): string => `cd ${folder.includes(" ") ? `"${folder}"` : folder} && `;

/** A call's subject as the agent gave it. */
export const typedOf = ({ subject, folder }: Call): string =>
  folder ? subject.slice(entering(folder).length) : subject;

/** `unknown` is a call that ended, or went into the background, without saying how it fared. */
export type Outcome = "ok" | "failed" | "refused" | "unknown";

/** A transcript that this one builds on, and how much of it. */
export interface Link {
  host: HostName;
  path: string;
  bytes: number;
  relation: "ancestor" | "handoff";
}

export interface TaskChange {
  id: string;
  text: string;
  status: string;
}

/**
 * What happened in a thread, in terms that no host owns. In a partial update an empty string means "as before".
 * Fields named `raw…` are bulky and seldom shown, so they are redacted where they are used; all others arrive redacted.
 */
export type Event =
  | { kind: "session"; cwd?: string; branch?: string; model?: string; provider?: string }
  /** `about` is the question answered or the call refused. `textLine` is where the words stand, if in an earlier line. */
  | { kind: "user"; via: Channel; text: string; about?: string; textLine?: number }
  /** What a parent agent told its subagent. */
  | { kind: "assignment"; text: string }
  | { kind: "agent"; text: string; final: boolean }
  /** A question that the agent put through a tool. */
  | { kind: "question"; text: string }
  /** What another agent or a background job sent. It has no authority. */
  | { kind: "report"; from: string; text: string }
  | { kind: "call"; call: Call; rawInput: string }
  /** `rawOutput` is without the tags and remarks that the host puts around it. */
  | { kind: "result"; call: Call; outcome: Outcome; exit: number | undefined; rawOutput: string }
  | { kind: "file"; path: string; change: FileChange }
  | { kind: "tasks"; whole: boolean; tasks: TaskChange[] }
  | { kind: "plan"; status: (typeof PLAN_STATUSES)[number]; path: string; text: string }
  | { kind: "mode"; planning: boolean }
  | { kind: "goal"; text: string; status: string }
  /** `unwatched`: the host may never record this job's end. */
  | { kind: "worker"; id: string; type: "agent" | "shell"; label: string; status: WorkerStatus; unwatched?: boolean }
  | { kind: "skill"; name: string }
  | { kind: "turn"; end: "answered" | "interrupted" | "failed" }
  | { kind: "boundary"; id: string }
  /** Context that a hook injected, ours or another plugin's. */
  | { kind: "injected"; rawText: string }
  /** What came before ran in another process: an ancestor's, a parent's, a handoff's source or a host that has exited. */
  | { kind: "takeover"; handoff: boolean };

/** The events of one kind. */
export type Of<Kind extends Event["kind"]> = Extract<Event, { kind: Kind }>;

const DIALOGUE = new Set<Event["kind"]>(["user", "assignment", "agent", "report", "call", "result"]);

/** Whether something was said or done, as against the host keeping its books. */
export function isDialogue(event: Event): boolean {
  return DIALOGUE.has(event.kind);
}

/** Steers the walk through a thread, and goes no further. */
export type Signal = { kind: "rewind"; toLine: number } | { kind: "link"; link: Link };

/** Where an event stands. File 0 is the thread's own transcript; the others are numbered as they are linked. */
export interface Place {
  file: number;
  line: number;
}

export type Emit = (event: Event | Signal) => void;

/** Reads one transcript's records in order. */
export interface Reader {
  /** Returns false for a record of an unknown type. */
  read(record: Readonly<Record<string, unknown>>, line: number): boolean;
  /** JSON data from which a later reader goes on. */
  snapshot(): unknown;
}

export type OpenReader = (path: string, snapshot: unknown, emit: Emit) => Reader;

/** The line that an event's mark names. A queued prompt stands earlier than the line at which the agent got it. */
export const markedLine = (event: Event, line: number): number => (event.kind === "user" && event.textLine) || line;
