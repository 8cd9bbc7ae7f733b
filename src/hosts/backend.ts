/** What a host's built-in backend is asked for. The digest itself goes to the process's stdin. */
export interface BackendRequest {
  /** The model named after the colon in `claude:model` or `codex:model`. */
  model: string | undefined;
  /** What the calling thread runs on. Set only when the backend is that thread's own host. */
  thread: { model: string | undefined; provider: string | undefined } | undefined;
  systemPrompt: string;
  maxOutputTokens: number;
  /** A private folder for files that the CLI needs. It is not the CLI's working folder, which is empty. */
  scratch: string;
  env: NodeJS.ProcessEnv;
}

/** A process to start, with no shell. */
export interface Launch {
  command: string;
  args: string[];
  env: NodeJS.ProcessEnv;
}
