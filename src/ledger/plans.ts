import type { Of } from "../transcript/event.ts";
import type { At, Ledger } from "./ledger.ts";
import { append, label, take } from "./lists.ts";

/** With no task left open, a plan that this many requests have followed is history. */
export const REQUESTS_TO_LAPSE = 3;

export function foldPlan(ledger: Ledger, { status, path, text }: Of<"plan">, at: At): void {
  const earlier = !path || path === ledger.plan?.path || !ledger.plan?.path ? ledger.plan : undefined;
  const title = label((/^#+ (.+)/m.exec(text) ?? /(\S.*)/.exec(text))?.[1] ?? "") || (earlier?.title ?? "");
  ledger.plan = { at, status, path: path || (earlier?.path ?? ""), title, edited: false, requests: 0 };
}

export function foldWorkOnPlan({ plan, planning }: Ledger, changedPath: string): void {
  if (!plan || plan.edited || planning || changedPath === plan.path || plan.requests >= REQUESTS_TO_LAPSE) return;
  // From here on, a plan's age counts from the turn in which work on it began.
  plan.edited = true;
  plan.requests = 0;
}

/** A task keeps the place where it was first set, which tells what plan it belongs to. */
export function foldTasks(ledger: Ledger, { whole, tasks }: Of<"tasks">, at: At): void {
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
