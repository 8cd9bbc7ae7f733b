import type { Ledger } from "../ledger/ledger.ts";
import type { Notes } from "../notes/notes.ts";
import type { Source } from "../transcript/progress.ts";

export interface GitState {
  folder: string;
  branch: string;
  head: string;
  dirty: string[];
}

/** All that a briefing is made from. */
export interface BriefingInput {
  ledger: Ledger;
  sources: readonly Source[];
  notes: Notes | undefined;
  /** The last call for notes brought none. */
  notesFailed: boolean;
  /** The user's `/compact` text. */
  focus: string;
  /** The newest prompts that the reader's host keeps by itself. */
  keptPromptBytes: number;
  git: GitState | undefined;
  /** A plan's path that an outside script named. */
  outsidePlan: string | undefined;
  /** How the agent looks things up, and the files that exist for it. */
  lookup: string;
  files: { state: string; history: string; backup: string } | undefined;
}
