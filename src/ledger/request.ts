import { GO_ON } from "../text/cues.ts";
import { amongTerms, terms } from "../text/segment.ts";
import { shortenMiddle } from "../text/shorten.ts";
import type { Call, Of } from "../transcript/event.ts";
import type { At, Ledger } from "./ledger.ts";
import { parseSteps } from "./shell/steps.ts";

const MAX_REQUEST_CHARS = 2400;
/** A request of these words alone asks for a manual save and for nothing else. */
const isSaveWord = amongTerms(
  "please save working current state context prepare compact compaction 圧縮前に状態を保存 コンパクト準備 作業",
);

export function foldRequest(ledger: Ledger, text: string, about: string, at: At): void {
  const { plan, request, question } = ledger;
  ledger.turn.before = { request, question };
  ledger.request = { at, text: shortenMiddle(text, MAX_REQUEST_CHARS), length: text.length, about, status: "open" };
  if (plan && !GO_ON.test(text)) plan.requests++;
}

/** A save that was asked for in plain words shows itself as an aside only once it is written. */
export function foldSaveRequest(ledger: Ledger): void {
  const { turn, request } = ledger;
  const words = terms(request?.text ?? "");
  if (turn.aside || !turn.before?.request || words.length === 0 || !words.every(isSaveWord)) return;
  ledger.request = turn.before.request;
  ledger.question = turn.before.question;
  turn.aside = true;
}

/** A turn that only runs one of our skills is an aside. They only look around, so an edit or a command that acts ends it. */
export function isWork({ tool, subject }: Call): boolean {
  if (tool !== "shell") return tool === "edit";
  return parseSteps(subject).some(({ kind }) => kind !== "inspection");
}

/** The agent said or did something. `final` if that looks like the end of its turn. */
export function foldProgress({ request }: Ledger, final: boolean): void {
  if (request?.status === "open" || request?.status === "replied") request.status = final ? "replied" : "open";
  // As when a background job's report wakes the agent.
  else if (request?.status === "answered" && !final) request.status = "resumed";
}

export function foldTurnEnd({ request, turn }: Ledger, end: Of<"turn">["end"]): void {
  turn.interrupted ||= end === "interrupted";
  if (request && !turn.aside && ["open", "replied", "resumed"].includes(request.status)) request.status = end;
  turn.aside = false;
}

/** When the agent was last given work, by the user or by its parent. */
export const lastAsked = ({ request, assignments }: Ledger): number => (request ?? assignments.at(-1))?.at.seq ?? 0;
