export const STATE_TITLE = "# Compact Prep State";

export const SECTIONS = [
  "Active Plan",
  "Current Phase",
  "TaskList Summary",
  "Session Decisions",
  "Constraints and Blockers",
  "Worker Topology",
  "Skills Invoked",
  "Editing Files",
  "Failed Attempts",
  "Recovery Notes",
] as const;
export type Section = (typeof SECTIONS)[number];

/** Sections whose notes last until a reply retires them, and the letter that their ids begin with. */
export const ID_LETTERS: Partial<Record<Section, string>> = {
  "Session Decisions": "D",
  "Constraints and Blockers": "C",
  "Failed Attempts": "F",
};
