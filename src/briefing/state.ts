import type { At } from "../ledger/ledger.ts";
import { repeatsUnpinned } from "../ledger/pins.ts";
import { lastAsked } from "../ledger/request.ts";
import { contradictsFacts } from "../notes/contradiction.ts";
import { isCovered, type Note } from "../notes/notes.ts";
import { SECTIONS, type Section, STATE_TITLE } from "../notes/sections.ts";
import { passages } from "../text/passages.ts";
import { inline, withoutFrameTags } from "../text/quote.ts";
import { terms } from "../text/segment.ts";
import { lineMark } from "../transcript/marks.ts";
import { type Conclusion, plain, subjectOf } from "./conclusions.ts";
import { focusOn } from "./focus.ts";
import type { BriefingInput } from "./input.ts";
import type { Material } from "./material.ts";
import { gainOf } from "./novelty.ts";
import { type Item, Page } from "./page.ts";
import { type ChosenRecord, ifShort, markLegend, TERSE_BELOW } from "./record.ts";
import { NOTE, STILL_HOLDS } from "./worth.ts";

const HOME_SECTION: Record<ReturnType<typeof subjectOf>, Section> = {
  failure: "Failed Attempts",
  open: "Constraints and Blockers",
  decision: "Session Decisions",
};
/** The notes are judgement, which nothing else gives, but they may not crowd out the facts and quotations. */
const NOTES_SHARE = 0.42;
/** A smaller state leaves to the state file what the agent seldom needs: the backup's path, and work that is over. */
const ROOMY_FROM = 6000;
const RECENT_MESSAGES = 10;
const USER_OVERFLOW_SHARE = 0.4;
/** A passage with this much of its subject in one note says nothing new. */
const SAID_BY_NOTE = 0.8;
/** What a passage keeps of its worth when the rest of its message is in the record. */
const PARTED = 0.7;

/** Whether the work went on after the notes were written. A prompt that sets a compaction off may come just after them. */
export function notesAreOlder({ notes, notesFailed, ledger, sources }: BriefingInput): boolean {
  const missed = (at: At | undefined): boolean =>
    at !== undefined && !isCovered(notes, at, sources) && at.seq > (notes?.savedAt?.seq ?? 0);
  return notes !== undefined && (missed(ledger.acted) || (notesFailed && missed(ledger.request?.at)));
}

function notesLine(input: BriefingInput): string {
  const { notes, sources } = input;
  if (!notes) return "No model wrote notes.";
  const written = notes.savedAt
    ? `saved by the agent at ${lineMark(notes.savedAt, sources)}`
    : `written by a model at ${new Date(notes.writtenAt).toISOString().slice(0, 16)}Z`;
  const age = notesAreOlder(input)
    ? "They are OLDER: they predate this compaction and miss the latest work."
    : "They cover the work up to this compaction.";
  return `Items marked "Note" were ${written} and are not the user's words. ${age}`;
}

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

/** Those of the present moment first, then the lasting ones by focus and age. */
function noteItems(input: BriefingInput): Item[] {
  const { notes, ledger } = input;
  const focused = focusOn(input.focus);
  const computed = ({ section }: Note): boolean =>
    (section === "TaskList Summary" && ledger.tasks.length > 0) ||
    (section === "Skills Invoked" && ledger.skills.length > 0);
  const shown = (notes?.items ?? [])
    .map((note, index) => ({ note, index }))
    .filter(
      ({ note }) => !computed(note) && !contradictsFacts(note.text, ledger) && !repeatsUnpinned(ledger, note.text),
    );
  const ranked = shown.map(({ note, index }) => {
    const stale = !note.id && note.round < (notes?.round ?? 0);
    const text = `Note${stale ? " (older)" : ""}: ${withoutFrameTags(note.text)}`;
    // A constraint binds however old it is.
    const age = ((notes?.round ?? 0) - note.round) * (note.section === "Constraints and Blockers" ? 0.3 : 1);
    return {
      item: { section: note.section, text, order: index - 1e6, gain: gainOf(NOTE, text.length) },
      rank: age - (note.id || stale ? 0 : 1) - 100 * focused(terms(note.text)),
    };
  });
  return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
}

/** The opening of the agent's last message. */
function lastProgress({ ledger }: BriefingInput): Item[] {
  const message = ledger.messages.at(-1);
  const stale = lastAsked(ledger) > (message?.at.seq ?? 0);
  const found = passages(message?.text.slice(0, 1000) ?? "", 200);
  const end = found.findIndex(({ form }) => form !== "lead");
  const opening = found
    .slice(0, end < 0 ? undefined : end + 1)
    .map(({ text }) => plain(text))
    .join(" ");
  return message && opening
    ? [
        {
          section: "Current Phase",
          at: message.at,
          text: `The agent last said${stale ? ", before the last request" : ""}: ${inline(opening, 220)}`,
        },
      ]
    : [];
}

/** What was open many messages ago has most likely been dealt with, and must not pass for a blocker. */
function homeOf(item: Item, { ledger }: BriefingInput): Section {
  const about = subjectOf(item);
  const isOld = (item.at?.seq ?? 0) < (ledger.messages.at(-RECENT_MESSAGES)?.at.seq ?? 0);
  return HOME_SECTION[about === "open" && isOld ? "decision" : about];
}

/** The same passage in another section. `copies` keeps the passages of one message linked there. */
function moved(item: Item, section: Section, label: string, copies: Map<Item, Item>): Item {
  const known = copies.get(item);
  if (known?.section === section) return known;
  const copy: Item = {
    ...item,
    section,
    needs: item.needs && moved(item.needs, section, label, copies),
    ...(item.passage
      ? { passage: { ...item.passage, label: label + item.passage.label } }
      : { text: label + item.text }),
  };
  copies.set(item, copy);
  return copy;
}

/** The ten sections. With a `record`, what that holds is left out. */
export function renderState(
  input: BriefingInput,
  { conclusions, lists }: Material,
  record: Omit<ChosenRecord, "text">,
  limit: number,
): string {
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

  const copies = new Map<Item, Item>();
  const userItems = (items: Item[], section: Section = "Constraints and Blockers"): Item[] =>
    items.map((item) => {
      const copy = moved(item, item.answers ? "Session Decisions" : section, "User: ", copies);
      return Object.assign(copy, { gain: gainOf(STILL_HOLDS, item.text.length) });
    });
  const notes = noteItems(input);
  const [pins, words] = [userItems(record.pinsLeft), userItems(record.wordsLeft)];
  page.fill(pins);
  for (const { items, share, tier } of lists) if (tier === "urgent") page.fill(items, share);
  const progress = lastProgress(input);
  page.fill(progress, 0.15);
  page.fill(notes, NOTES_SHARE);
  page.fill(words, USER_OVERFLOW_SHARE);
  for (const { items, share, tier } of lists)
    if (!tier || (tier === "past" && limit >= ROOMY_FROM)) page.fill(items, share);

  const noted = notes.filter((note) => page.has(note)).map(({ text }) => new Set(terms(text)));
  const isNews = ({ item, words: subject }: Conclusion): boolean =>
    !record.has(item) &&
    !progress.some(({ at, text }) => at === item.at && text.includes(item.text)) &&
    !noted.some((note) => subject.filter((word) => note.has(word)).length >= SAID_BY_NOTE * subject.length);
  // A message's passages stay together, in the section that its best one belongs to.
  const best = new Map(conclusions.toReversed().map(({ item }) => [item.at, item]));
  const homes = new Map([...best].map(([at, item]) => [at, homeOf(item, input)]));
  const sentences = conclusions
    .filter(isNews)
    .map(({ item }) => moved(item, homes.get(item.at) as Section, "Agent: ", copies));
  const requests = userItems(record.requests ?? [], "Session Decisions");
  const listed = [...pins, ...notes, ...lists.flatMap(({ items }) => items), ...words, ...requests];
  const quoted = new Set(conclusions.filter(({ item }) => record.has(item)).map(({ item }) => item.at));
  const gain = (item: Item): number => (item.gain ?? 0) * (item.passage && quoted.has(item.at) ? PARTED : 1);
  const rest = [...listed, ...sentences].sort((a, b) => gain(b) - gain(a));
  page.fill(rest);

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
