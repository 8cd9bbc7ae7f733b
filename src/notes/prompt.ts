import PROMPT from "../../prompts/state-summary.md";
import { keepBest } from "../ledger/lists.ts";
import { inert, withoutFrameTags } from "../text/quote.ts";
import type { Note, Notes } from "./notes.ts";
import { SECTIONS } from "./sections.ts";

const MAX_PREVIOUS_CHARS = 16_000;
const TWO_PASS =
  "\nBefore you answer, draft the notes silently and check each against the digest: is it there, is its line right, does a later line overrule it, is each quotation exact? Print only the corrected notes.\n";

export function systemPrompt(maxOutputTokens: number, twoPass: boolean): string {
  // Well under the cap, since a reply that reaches it is lost.
  return (
    PROMPT.replace("{{WORDS}}", String(Math.min(Math.round(maxOutputTokens / 6), 700))) + (twoPass ? TWO_PASS : "")
  );
}

function previousNotes(notes: Notes | undefined): string {
  const all = notes?.items ?? [];
  const worth = ({ id, round }: Note): number => (id ? round : Number.MAX_SAFE_INTEGER);
  const shown = keepBest(all, MAX_PREVIOUS_CHARS, worth, ({ text }) => text.length + 10);
  const sections = SECTIONS.flatMap((section) => {
    const lines = shown
      .filter((note) => note.section === section)
      .map(({ id, text }) => `- ${id ? `${id}: ` : ""}${withoutFrameTags(text)}`);
    return lines.length > 0 ? [`## ${section}`, ...lines] : [];
  });
  if (shown.length < all.length) sections.push(`(${all.length - shown.length} older notes are kept but not shown.)`);
  return sections.join("\n") || "None.";
}

/** What a backend gets on stdin. */
export function backendInput(given: {
  notes: Notes | undefined;
  facts: string;
  digest: string;
  focus: string;
}): string {
  const block = (tag: string, text: string): string => `<${tag}>\n${text.trimEnd()}\n</${tag}>\n\n`;
  return [
    block("previous-notes", previousNotes(given.notes)),
    block("computed-facts", given.facts),
    block("digest", given.digest),
    given.focus ? block("compact-text", inert(given.focus).replace(/\n/g, " ")) : "",
    "The record ends here. Write the notes now, under all ten headings.\n",
  ].join("");
}
