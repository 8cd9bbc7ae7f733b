// Whether what the user really typed supports what a note says of them.
import { QUESTION } from "../../text/cues.ts";
import { amongTerms, heft, sentences, terms } from "../../text/segment.ts";
import { isAgainst, wordingOf } from "../wording.ts";
import { type Claim, withoutSource } from "./attribution.ts";
import { agrees, isReply, refuses } from "./quotations.ts";
import type { Said } from "./said.ts";

/** A quotation, and the turns that hold it. */
export interface Proof {
  words: string;
  turns: readonly Said[];
}

/** Words that fit any subject, and so prove none. */
const isVague =
  amongTerms(`add added make making run running do doing done get go ahead proceed continue start apply change modify touch edit
    fix new plan proposal proposed suggestion approach option step work agent yes yeah yep ok okay sure fine good great
    please lgtm sounds looks thanks first second both der die das den dem des ein eine zu le la les l de du un une el los
    las del o os il di het 進め 対応 実行 実施 作業 方針 提案 計画 お願い 了解 大丈夫`);

/** Acts that cannot be taken back, each with its synonyms. A shared noun does not make "look at" into "drop". */
const GRAVE_ACTS: readonly RegExp[] = [
  /\b(?:drop|delet|remov|wip[ei]|purg|truncat|destroy|eras|nuk[ei]|rid\b|rm\b|clean|clear(?!ed)|prun|discard)|削除|消[しすさ去]|删除|삭제|lösch|suppr|borr|удал/i,
  /\bforce|強制/i,
  /\bpush|プッシュ/i,
  /\b(?:deploy|releas|publish|ship|roll(?:ing)? ?out)|デプロイ|リリース|公開|部署|배포/i,
  /\bmerg|\bland\b|マージ/i,
  /\b(?:skip|bypass|disabl|ignor|turn(?:ing)? off)|スキップ|省略|無効/i,
];
/** A question that asks for all that its message proposed, rather than for one thing. */
const ASKS_FOR_ALL =
  /\b(?:proceed|go ahead|continue|start|apply|implement|plan|this|that|these|those|all|both|good|ok|okay|which)\b|進め|よろしい|いいです|どれ|どちら/i;

/** Where a claim's subject ends and the note's own reasons begin. */
const REASONS = /,? (?:so|because|since|but|which|after) .*/is;
const STANCE_END = /[,;、]| but /;
const ALTERNATIVE = / rather than | instead of | without |(?<=\b(?:prefer|cho[os]|pick|favou?r)[^,;]{1,80}) over /i;
/** Two words with this much of their start in common are forms of one. */
const STEM_HEFT = 5;

const subjectOf = (text: string): string[] =>
  [...wordingOf(withoutSource(text)).words].filter((word) => !isVague(word));

function isForm(a: string, b: string): boolean {
  let shared = 0;
  while (shared < a.length && a[shared] === b[shared]) shared++;
  return a === b || heft(a.slice(0, shared)) >= (shared === Math.min(a.length, b.length) ? STEM_HEFT - 1 : STEM_HEFT);
}

const hasForm = (words: readonly string[], word: string): boolean => words.some((other) => isForm(word, other));

interface Stance {
  text: string;
  against: boolean;
}

/** A statement's parts, each for or against what it names. A question takes no stance. */
function stancesOf(sentence: string): Stance[] {
  if (QUESTION.test(sentence)) return [];
  return sentence
    .split(STANCE_END)
    .flatMap((part) => part.split(ALTERNATIVE).map((text, index) => ({ text, against: index > 0 || isAgainst(text) })));
}

const textOf = (stances: readonly Stance[], side: boolean): string =>
  stances.flatMap(({ text, against }) => (against === side ? text : [])).join("\n");

function coversActs(claimed: string, evidence: string): boolean {
  return GRAVE_ACTS.every((act) => !act.test(claimed) || act.test(evidence));
}

/** The part of the agent's message to which a "yes" gives leave. */
function offerIn(about: string): string {
  const said = about.split("\n").flatMap(sentences);
  const questions = said.filter((sentence) => QUESTION.test(sentence));
  // "Shall I?" leans on what came before it.
  const leans = (question: string): boolean => ASKS_FOR_ALL.test(question) || subjectOf(question).length === 0;
  return questions.length === 0 || questions.some(leans) ? about : questions.join("\n");
}

export const isBareAssent = ({ words }: Proof): boolean => agrees(words) && subjectOf(words).length === 0;

/** Real words are no leave for a claim if they refuse it, or are on another subject, or answered another question. */
export function bearsOn({ text, forbids }: Claim, proof: Proof, note: string): boolean {
  const { words, turns } = proof;
  if (refuses(words) && !forbids) return false;
  const own = text.replace(REASONS, "");
  // In "Dropping the table; the user agreed", the subject is in the rest of the note.
  const claimed = subjectOf(own).length === 0 && isBareAssent(proof) ? note : own;
  const subject = subjectOf(claimed);
  const granted = withoutSource(textOf(stancesOf(claimed), false));
  return turns.some((turn) => {
    const typed = `${words}\n${textOf(sentences(turn.text).flatMap(stancesOf), false)}`;
    const about = isReply(words) || isReply(turn.text) ? turn.about : "";
    const known = terms(`${isReply(words) ? typed : words}\n${about}`);
    const shares = subject.length === 0 || subject.some((word) => hasForm(known, word));
    return shares && coversActs(granted, `${typed}\n${offerIn(about)}`);
  });
}

/** What share of the claim's words the user's statements have on the same side; none if they have one on the other. */
function agreement(claim: readonly Stance[], typed: readonly Stance[]): number {
  if (!coversActs(textOf(claim, false), textOf(typed, false))) return 0;
  const found = [false, true].flatMap((side) => {
    const [same, other] = [terms(textOf(typed, side)), terms(textOf(typed, !side))];
    return subjectOf(textOf(claim, side)).map((word) => (hasForm(same, word) ? 1 : hasForm(other, word) ? -1 : 0));
  });
  return found.length === 0 || found.includes(-1) ? 0 : found.filter(Boolean).length / found.length;
}

/** With no quotation, a cited turn must have most of the claim, or one sentence of any turn must have all of it. */
export function restates({ text }: Claim, said: readonly Said[], cited: readonly number[]): boolean {
  const claim = stancesOf(text.replace(REASONS, ""));
  const stems = subjectOf(claim.map((stance) => stance.text).join(" ")).map((word) => word.slice(0, 2));
  return said.some(({ line, text: typed }) => {
    if (!cited.includes(line) && !stems.every((stem) => typed.includes(stem))) return false;
    const statements = sentences(typed).map(stancesOf);
    if (cited.includes(line) && agreement(claim, statements.flat()) > 0.5) return true;
    return statements.some((statement) => agreement(claim, statement) === 1);
  });
}
