import { ADDRESSED, ASKS_LEAVE, ASSENT, QUESTION } from "../text/cues.ts";
import { heft, sentences } from "../text/segment.ts";
import { ending, shorten } from "../text/shorten.ts";
import type { At, Ledger } from "./ledger.ts";
import { pickedItems } from "./picks.ts";

const MAX_QUESTION_CHARS = 400;
/** A question further from the end of a message than this is not what the agent waits on. */
const CLOSING_CHARS = 1000;
/** A reply this short, such as "yes" or "the second one", means nothing without what it answers. */
const SHORT_REPLY = 40;
/** A question this short, such as "Shall I?", does not say what. */
const SHORT_QUESTION = 30;
/** Beside the items that a reply picked, the question is the lesser part. */
const PICKED_QUESTION_CHARS = 80;

const MAY_ASK = /[?？؟か요]|confirm|let me know|ください/i;
const OPTION = /^\s*(?:[-*・]\s?|\(?[\dA-Da-d][.)]\s|\*\*(?:Option|[\dA-D]\b))/;
/** Bullets after a question more often explain it. */
const LISTED = /^\s*\(?[\dA-Da-d][.)]\s/;
const FENCED = /^ *```.*\n([\s\S]*?)^ *```/gm;

/** A statement that ends by quoting a question. */
const QUOTES_QUESTION = /[\p{L}\d,:]\**(?: \(?\**["“]|「)[^"“”「」]{1,200}[?？]["”」]\W*$/u;
const OPENS_QUESTION = /^\W*(?:shall|should|can|could|do|did|does|is|are|would|want|which|what|how)\b/i;

function asks(sentence: string): boolean {
  if (!QUESTION.test(sentence)) return ASKS_LEAVE.test(sentence);
  return !QUOTES_QUESTION.test(sentence) || OPENS_QUESTION.test(sentence);
}

/** The questions that a message ends on. Options, a block of code or a last remark may follow them. */
function closingQuestions(text: string): string | undefined {
  if (!MAY_ASK.test(text.slice(-CLOSING_CHARS))) return undefined;
  // A block of code becomes one option, since it is what "Shall I run this?" asks about.
  const flat = text.replace(
    FENCED,
    (_block, code: string) => `- \`${shorten(code.trim().replaceAll("\n", "; "), 160)}\``,
  );
  const lines = flat
    .slice(-CLOSING_CHARS)
    .split("\n")
    .filter((line) => line.trim());
  const lastProse = lines.findLastIndex((line) => !OPTION.test(line));
  const asked = lines.map((line, index) => {
    const said = sentences(line);
    // With a remark after it, a question is rhetorical unless it addresses the user or belongs to a list.
    const waits = index >= lastProse || OPTION.test(line) || LISTED.test(lines[index + 1] ?? "");
    const open = (sentence: string): boolean => asks(sentence) && (waits || ADDRESSED.test(sentence));
    const [first, last] = [said.findIndex(open), said.findLastIndex(open)];
    const lead = (said[first]?.length ?? 0) < SHORT_QUESTION ? 1 : 0;
    return first < 0
      ? ""
      : said
          .slice(Math.max(first - lead, 0), last + 1)
          .join("")
          .trim();
  });
  const after = lines.slice(asked.findLastIndex(Boolean) + 1);
  const end = after.findIndex((line) => !OPTION.test(line));
  const questions = ending(asked.filter(Boolean).join(" "), MAX_QUESTION_CHARS);
  const options = after.slice(0, end < 0 ? undefined : end).map((line) => line.trim());
  return questions ? shorten([questions, ...options].join(" "), MAX_QUESTION_CHARS) : undefined;
}

export function foldQuestion(ledger: Ledger, text: string, at: At): void {
  if (ledger.turn.aside) ledger.turn.askedAside = shorten(text, MAX_QUESTION_CHARS);
  else ledger.question = { at, text: shorten(text, MAX_QUESTION_CHARS) };
}

/** Call it before the message joins the ledger. */
export function foldClosingQuestions(ledger: Ledger, text: string, at: At): void {
  const last = ledger.messages.at(-1);
  // The agent asked itself in mid-turn, or has moved on.
  if (last && !last.final && last.at.seq === ledger.question?.at.seq) ledger.question = undefined;
  const questions = closingQuestions(text);
  if (questions) foldQuestion(ledger, questions, at);
}

function withQuestion(items: string, asked: string): string {
  const question = sentences(asked.replaceAll("**", "")).findLast(asks)?.trim() ?? "";
  // An item may be a question itself.
  return OPTION.test(question) || items.includes(question)
    ? items
    : `${ending(question, PICKED_QUESTION_CHARS)} … ${items}`;
}

/** What a reply answers: the agent's open question and the items that it picks or, for a bare "yes", the last thing that it said. */
export function repliedTo({ question, messages, turn }: Ledger, text: string): string {
  const last = messages.at(-1);
  const [short, assents] = [heft(text) <= SHORT_REPLY, ASSENT.test(text)];
  if (turn.askedAside) return short || assents ? turn.askedAside : "";
  const asked = question && question.at.seq >= (last?.at.seq ?? 0) ? question.text : "";
  const picked = last && last.at.seq >= turn.from && (asked || short) ? pickedItems(last.text, text) : "";
  if (picked) return withQuestion(picked, asked);
  if (asked && (short || assents)) return asked;
  if (!last || last.at.seq < turn.from || !assents || !short) return "";
  return sentences(last.text.slice(last.text.lastIndexOf("\n") + 1)).at(-1) ?? "";
}
