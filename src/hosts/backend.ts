/** What the calling thread runs on. */
export interface ThreadOrigin {
  model: string | undefined;
  provider: string | undefined;
  /** The host's process: the hook's `process.ppid`. Some endpoint overrides show only on its command line. */
  pid?: number | undefined;
}

/** What a host's built-in backend is asked for. */
export interface BackendRequest {
  /** The model named after the colon in `claude:model` or `codex:model`. */
  model: string | undefined;
  /** Set only when the backend is the calling thread's own host. */
  thread: ThreadOrigin | undefined;
  /** The thread's working folder. The CLI does not run there. */
  cwd: string | undefined;
  input: string;
  systemPrompt: string;
  maxOutputTokens: number;
  /** The private folder that a launch's `files` are written to. */
  scratch: string;
  env: NodeJS.ProcessEnv;
}

/** A process to start. Without `shell` and `cwd`, it runs with no shell in an empty folder. */
export interface Launch {
  command: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  input: string;
  /** Contents by file name. */
  files?: Record<string, string> | undefined;
  /** A shell's path, or true for the platform's own. */
  shell?: string | true | undefined;
  cwd?: string | undefined;
}

/** Why there is no reply, in one short line, and what the user can do about it. */
export interface Failure {
  reason: string;
  fix: string;
}

/** A failure that is recognised by the CLI's own words. */
export interface KnownFailure extends Failure {
  pattern: RegExp;
}

/** Thrown to give up on a backend with words meant for the user. */
export class BackendError extends Error {
  readonly fix: string;

  constructor({ reason, fix }: Failure) {
    super(reason);
    this.fix = fix;
  }
}

/** Arguments that safety does not depend on, under the name by which a CLI would reject them. */
export type OptionalFlags = Record<string, string[]>;

export interface LaunchPlan {
  optional: OptionalFlags;
  /** The launch with the required flags and those optional ones that the CLI has not rejected. */
  launch(optional: OptionalFlags): Launch;
}

/** A host's CLI as a backend. */
export interface Builtin {
  /** Where the CLI may be when it is not on PATH, best first. */
  locations(env: NodeJS.ProcessEnv): string[];
  /** `run` gives a launch's stdout. Throws a BackendError when the call would not be safe. */
  plan(command: string, request: BackendRequest, run: (launch: Launch) => Promise<string>): Promise<LaunchPlan>;
  /** Matches the CLI's complaint about an argument, through to the argument's name. */
  rejectedFlag: RegExp;
  /** The first match wins. */
  failures: KnownFailure[];
}
