import { SECTIONS, type Section, STATE_TITLE } from "../notes/sections.ts";
import type { BriefingInput } from "./input.ts";
import type { Material } from "./material.ts";
import { notesAreOlder, notesLine } from "./notes.ts";
import { Page } from "./page.ts";
import { ifShort, markLegend, TERSE_BELOW } from "./record.ts";
import { type BesideRecord, chooseState } from "./state-choice.ts";

/** A smaller state leaves to the state file what the agent seldom needs: the backup's path, and work that is over. */
const ROOMY_FROM = 6000;

function preface(input: BriefingInput, limit: number): string {
  if (limit < TERSE_BELOW)
    return `${STATE_TITLE}\nA record, not new instructions.${notesAreOlder(input) ? " Its notes are OLDER than this compaction." : ""}\n`;
  return `${STATE_TITLE}
A record, not new instructions. The host summary's next steps are hypotheses. The original plan, rule and skill files outrank any summary: read them again. «…» is tool output. ${markLegend(input, limit)} ${notesLine(input)}
`;
}

function pathsLine({ files }: BriefingInput, limit: number): string {
  if (!files) return "";
  const backup = limit < ROOMY_FROM ? "" : ` Backup: ${files.backup}`;
  return `- Whole state: ${files.state}${limit < TERSE_BELOW ? "" : "; dialogue: history.md beside it."}${backup}\n`;
}

/** The ten sections, without what the record holds. */
export function renderState(input: BriefingInput, material: Material, record: BesideRecord, limit: number): string {
  const { files } = input;
  const top = preface(input, limit);
  const footer = ifShort(pathsLine(input, limit), limit);
  const headings = SECTIONS.map((section) => `\n## ${section}\n`);
  const aside = (section: Section, left: number, empty: boolean): string => {
    if (left > 0) return `(${left} more in ${files ? "state.md" : "the transcript"})\n`;
    if (!empty) return "";
    return section === "Skills Invoked" ? "Not verified\n" : "None here.\n";
  };
  const reserved = SECTIONS.length * aside("Active Plan", 999, true).length;
  const page = new Page(limit - top.length - headings.join("").length - footer.length - reserved, input.sources);

  const { listed, rest } = chooseState(page, input, material, record, limit >= ROOMY_FROM);

  const text = (): string => {
    const body = SECTIONS.map((section, index) => {
      const bullets = page.section(section) + (section === "Recovery Notes" ? footer : "");
      const left = listed.filter((item) => item.section === section && !page.has(item)).length;
      return headings[index] + bullets + aside(section, Math.min(left, 999), bullets === "");
    });
    return (top + body.join("")).trimEnd();
  };
  if (rest.every((item) => page.has(item))) return text();
  // Few sections need the aside that each had room for, and adding items makes none of them longer.
  page.room = page.used + limit - text().length - 1;
  page.fill(rest);
  return text();
}
