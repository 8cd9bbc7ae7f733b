import type { Ledger, Piece, UserMessage } from "../ledger/ledger.ts";
import { weighedWords } from "../ledger/words.ts";
import { FOR_GOOD, PERMITS, QUESTION, RULE } from "../text/cues.ts";
import { inert, inline } from "../text/quote.ts";
import { heft, sentences, terms } from "../text/segment.ts";
import { ending, oneLine, shorten, shortenMiddle } from "../text/shorten.ts";
import { focusOn } from "./focus.ts";
import type { BriefingInput } from "./input.ts";
import type { Item } from "./page.ts";

export const USER_WORDS = "The user's words, oldest first";
export const ASSIGNMENT = "Your task, from the parent agent (not the user)";
export const UNANSWERED = "Asked by the agent and not answered";

const REQUEST_STATUS = {
  open: "in progress",
  replied: "answered",
  answered: "answered",
  resumed: "answered, but work has gone on since",
  interrupted: "interrupted by the user",
  failed: "cut off by an error",
};
/** Below this lasting worth, a piece is a passing request, which a host that keeps prompts does not need again. */
const STANDING = 0.85;
/** A piece's passing worth halves over this many later things said. */
const HALF_LIFE = 25;
/** Below this a piece is a log line or small talk, shown only if there is room to spare. */
const WORTH_SHOWING = 0.4;
/** In the body of a long paste, so is a line that tells of an error. The agent's account of it says more. */
const WORTH_SHOWING_EMBEDDED = 0.6;
const LONG_MESSAGE = 1500;
/** A shorter remark that answers nothing says little once its moment has passed. */
const FULL_REMARK = 45;
/** A word in fewer pieces than this names a narrow subject. */
const RARE = 4;
/** A refused call's file is told by its name. */
const LEADING_FOLDERS = /(?<=^\w+ )(?:\w:)?[\\/]\S{20,}[\\/]/;

function aboutLabel(via: UserMessage["via"], about: string, max: number): string {
  if (via === "refusal") return `refusing ${shorten(about.replace(LEADING_FOLDERS, "…/"), 50)}`;
  // A question has its point at its end, and options may follow it.
  if (QUESTION.test(about)) return `replying to: ${ending(about, max)}`;
  const asked = via === "answer" || sentences(about).some((sentence) => QUESTION.test(sentence));
  return `${asked ? "replying to" : "after the agent said"}: ${shorten(about, asked ? 2 * max : max)}`;
}

function labelOf({ via, about, length }: Pick<UserMessage, "via" | "about" | "length">, status?: string): string {
  const notes = [
    status && `last request, ${status}`,
    via === "midturn" && "mid-turn",
    about && aboutLabel(via, inline(about), status ? 300 : 140),
    length > LONG_MESSAGE && `${length} characters in all`,
  ].filter(Boolean);
  return notes.length > 0 ? `(${notes.join("; ")}) ` : "";
}

/** What is shown whatever else has to go, most important first. */
export type Essentials = Record<"assignments" | "request" | "question" | "pins", Item[]>;

/** `room` is the record's size. */
export function essentials({ pins, request, question, assignments }: Ledger, room: number): Essentials {
  const fitted = (text: string, share: number, length?: number): string =>
    inert(oneLine(shortenMiddle(text, Math.max(room * share, 120), length)));
  const tasks = assignments.toReversed().map(
    ({ at, text }, index): Item => ({
      section: ASSIGNMENT,
      at,
      text:
        (index === 0 && assignments.length > 1 ? "(latest) " : "") +
        fitted(text, index === 0 || index === assignments.length - 1 ? 0.35 : 0.1),
    }),
  );
  const requestItem = ({ at, text, about, status, length }: NonNullable<Ledger["request"]>): Item => {
    // Its other passages still compete with the user's other words.
    const share = REQUEST_STATUS[status] === "answered" ? 0.08 : 0.15;
    const label = labelOf({ via: "prompt", about, length: 0 }, REQUEST_STATUS[status]);
    return { section: USER_WORDS, at, text: `${label}"${fitted(text, share, length)}"` };
  };
  return {
    // The first assignment is the task itself.
    assignments: [...tasks.slice(-1), ...tasks.slice(0, -1)],
    request: request ? [requestItem(request)] : [],
    question: question
      ? [{ section: UNANSWERED, at: question.at, text: inline(question.text, Math.max(room / 10, 100)) }]
      : [],
    // Pins that do not fit go to the state, which the others cannot.
    pins: pins.map(({ at, text }) => ({ section: USER_WORDS, at, text: `(pinned) "${inert(text)}"` })),
  };
}

interface Scored {
  item: Item;
  words: string[];
  lasting: number;
  passing: number;
  hostKeeps: boolean;
  /** What the words replied to. */
  about: string;
  /** It stands inside a long message, which may be a document that someone else wrote. */
  embedded: boolean;
}

function scoredPieces(word: UserMessage, fade: number, hostKeeps: boolean): Scored[] {
  const label = labelOf(word);
  const answers = word.about !== "" && word.via !== "refusal";
  const items = new Map<number, Item>();
  return word.pieces.map(({ index, text, needs, lasting, passing }: Piece) => {
    const passage = { index, of: word.pieceCount, label, quoted: true };
    const item: Item = {
      section: USER_WORDS,
      at: word.at,
      text: inert(text),
      passage,
      answers,
      needs: items.get(needs ?? -1),
    };
    items.set(index, item);
    const { about, length, pieceCount } = word;
    const embedded = length > LONG_MESSAGE && index > 0 && index < pieceCount - 1 && !FOR_GOOD.test(text);
    const substance = about ? 1 : Math.sqrt(Math.min(heft(text) / FULL_REMARK, 1));
    return { item, words: terms(text), lasting, passing: passing * fade * substance, hostKeeps, about, embedded };
  });
}

function byWord(pieces: readonly Scored[]): Map<string, Scored[]> {
  const holders = new Map<string, Scored[]>();
  for (const piece of pieces)
    for (const word of new Set(piece.words)) if (!holders.get(word)?.push(piece)) holders.set(word, [piece]);
  return holders;
}

/** A later remark on the same narrow subject may overrule a rule, so it is worth at least as much. */
function liftLaterWords(pieces: readonly Scored[]): void {
  const holders = byWord(pieces);
  const permits = byWord(pieces.filter(({ item }) => PERMITS.test(item.text) && !QUESTION.test(item.text)));
  for (const rule of pieces.filter(({ lasting }) => lasting >= STANDING)) {
    const subject = [...new Set(rule.words)];
    const rare = subject
      .map((word) => holders.get(word) ?? [])
      .filter(({ length }) => length < RARE)
      .flat();
    const alike = rare.filter((piece, index) => rare.indexOf(piece) < index && piece.lasting > 0);
    // Leave to do what a rule is about lifts it, however few words the two share.
    const leave = RULE.test(rule.item.text) ? subject.flatMap((word) => permits.get(word) ?? []) : [];
    for (const later of [...alike, ...leave])
      if ((later.item.at?.seq ?? 0) > (rule.item.at?.seq ?? 0)) later.lasting = Math.max(later.lasting, rule.lasting);
  }
}

/** The user's words by how much they still matter, each list best first. */
export interface Tiers {
  standing: Item[];
  /** What reads like a rule in the body of a long message. A pasted review or manual is full of it. */
  embedded: Item[];
  /** Requests and questions that were dealt with at the time. */
  passing: Item[];
  spare: Item[];
}

export type RankedWords = readonly { item: Item; tier: keyof Tiers; routine: boolean }[];

function tierOf(worth: number, stands: boolean, embedded: boolean): keyof Tiers {
  if (stands) return embedded ? "embedded" : "standing";
  return worth < (embedded ? WORTH_SHOWING_EMBEDDED : WORTH_SHOWING) ? "spare" : "passing";
}

/** All the user's words, best first. The `routine` ones are in prompts that the host keeps, and need not be repeated. */
export function rankUserWords({ ledger, focus, keptPromptBytes }: BriefingInput): RankedWords {
  const words = weighedWords(ledger);
  const pieces = words.flatMap((word, index) => {
    const fade = 0.35 + 0.65 * 0.5 ** ((words.length - 1 - index) / HALF_LIFE);
    const hostKeeps = word.bytesBefore !== undefined && ledger.promptBytes - word.bytesBefore <= keptPromptBytes;
    return scoredPieces(word, fade, hostKeeps && !word.about);
  });
  liftLaterWords(pieces);

  const focused = focusOn(focus);
  const seen = new Set<string>();
  // Of a thing said twice the later counts, since something between may have overruled the first.
  const latest = pieces.toReversed().filter(({ item, about }) => {
    const said = `${about}${item.needs?.text}${item.text}`;
    return !seen.has(said) && seen.add(said);
  });
  return latest
    .map(({ item, words: subject, lasting, passing, embedded, hostKeeps }) => {
      const inFocus = focused(subject);
      const worth = lasting + passing + 2 * inFocus;
      const cost = 60 + item.text.length + (item.passage?.label.length ?? 0);
      const tier = tierOf(worth, lasting + inFocus >= STANDING, embedded && !inFocus);
      return { item, tier, routine: hostKeeps && lasting < STANDING, rank: worth / cost ** 0.35 };
    })
    .sort((a, b) => b.rank - a.rank);
}

/** Leaves out the pieces of the last request that are `shown` as part of it. */
export function inTiers(words: RankedWords, shown: readonly Item[]): Tiers {
  const tiers: Tiers = { standing: [], embedded: [], passing: [], spare: [] };
  const isShown = ({ at, text }: Item): boolean =>
    shown.some((other) => other.at?.seq === at?.seq && other.text.includes(text));
  for (const { item, tier } of words) if (!isShown(item)) tiers[tier].push(item);
  return tiers;
}
