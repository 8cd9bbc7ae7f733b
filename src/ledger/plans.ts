import { TURNS_DOWN } from "../text/cues.ts";
import type { Of } from "../transcript/event.ts";
import type { At, Ledger } from "./ledger.ts";
import { append, label, take } from "./lists.ts";

/** With no task left open, a plan that this many requests have followed is history. */
export const REQUESTS_TO_LAPSE = 3;

/** A sentence that opens a message and is, but for courtesies, one of these. */
const opening = (words: string): RegExp =>
  new RegExp(
    String.raw`^(?:(?:y(?:es|ep|eah)|ok(?:ay)?|actually|sorry|fine|now|please|let['’]s|go ahead and|はい)[\s,.!、。]+){0,4}(?:${words})(?: now| please| as is)?(?:[,.!、。\n]|$)`,
    "i",
  );
const APPROVES_PLAN = opening(
  "(?:implement|execute|carry out|(?:proceed|go ahead|go) with|(?:I )?approve) (?:the|this|that|your) plan|(?:the )?plan (?:is )?(?:approved|looks good)|(?:その|この)?(?:計画|プラン)(?:で|を|[通ど]お?りに?)(?:進めて|実装して|実行して)(?:ください)?",
);
/** These approve a plan only when there is nothing else that they could answer. */
const GOES_AHEAD = opening(
  "go ahead|proceed|(?:do|implement) it|approved?|lgtm|looks good|(?:進めて|実装して)(?:ください)?",
);
const RESERVATION = /[?？]|\b(?:but|except|first|before|not yet|wait)\b|ただし|でも|前に/i;

export function foldPlan(ledger: Ledger, { status, path, text }: Of<"plan">, at: At): void {
  const earlier = !path || path === ledger.plan?.path || !ledger.plan?.path ? ledger.plan : undefined;
  const title = label((/^#+ (.+)/m.exec(text) ?? /(\S.*)/.exec(text))?.[1] ?? "") || (earlier?.title ?? "");
  const declined = status === "rejected";
  // The plan's own line tells of this refusal, and of what became of it.
  if (declined) take(ledger.refusals, (refusal) => refusal.at.seq === at.seq - 1);
  ledger.plan = {
    at,
    status: declined ? "declined" : status,
    path: path || (earlier?.path ?? ""),
    title,
    edited: false,
    requests: 0,
  };
}

/** The user's verdict in words. Call it before they join the ledger, while the question that they may answer is open. */
export function foldPlanReply({ plan, question }: Ledger, { via, text }: Of<"user">): void {
  if (!plan || plan.status === "draft" || plan.status === "approved" || via === "answer") return;
  if (plan.requests >= REQUESTS_TO_LAPSE) return;
  const direct = plan.requests === 0 && !plan.edited && plan.status !== "rejected";
  const approves = APPROVES_PLAN.test(text) || (direct && !question && GOES_AHEAD.test(text));
  if (approves && !RESERVATION.test(text)) Object.assign(plan, { status: "approved", edited: false, requests: 0 });
  else if (direct && TURNS_DOWN.test(text)) plan.status = "rejected";
}

export function foldWorkOnPlan({ plan, planning }: Ledger, changedPath: string): void {
  // Documents may be a part of planning. The host may record only later that plan mode was switched off.
  const drafting = planning && (plan?.status === "draft" || changedPath.endsWith(".md"));
  if (!plan || plan.edited || drafting || changedPath === plan.path || plan.requests >= REQUESTS_TO_LAPSE) return;
  // From here on, a plan's age counts from the turn in which work on it began.
  plan.edited = true;
  plan.requests = 0;
}

/** A task keeps the place where it was first set, which tells what plan it belongs to. */
export function foldTasks(ledger: Ledger, { whole, tasks }: Of<"tasks">, at: At): void {
  ledger.tasksUpdated = at;
  const replaced = whole ? ledger.tasks.splice(0) : [];
  for (const { id, status, ...given } of tasks) {
    const text = label(given.text);
    const task = ledger.tasks.find((other) => other.id === id);
    if (status === "deleted") take(ledger.tasks, (other) => other === task);
    else if (task) Object.assign(task, { text: text || task.text, status: status || task.status });
    else if (text) {
      const since = replaced.find((other) => other.text === text)?.at ?? at;
      append(ledger.tasks, { at: since, id, text, status }, 200, (other) => other.status === "completed");
    }
  }
}
