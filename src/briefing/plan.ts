import type { Ledger, Plan } from "../ledger/ledger.ts";
import { inline } from "../text/quote.ts";
import { count } from "../text/shorten.ts";
import type { BriefingInput } from "./input.ts";

/** With no task left open, a plan that this many requests have followed is history. */
const REQUESTS_TO_LAPSE = 3;

export const isOpenTask = ({ status }: { status: string }): boolean => !/^(?:completed|done|cancell?ed)$/.test(status);

/** No host records that a plan was carried out, so this says only what the transcript shows. */
function standing(plan: Plan, { tasks, planning, request }: Ledger): { active: boolean; status: string } {
  const own = tasks.filter(({ at }) => at.seq > plan.at.seq);
  const since = `${count(plan.requests, "request")} since`;
  if (plan.status === "rejected") return { active: false, status: "rejected by the user" };
  if (own.length > 0 && !own.some(isOpenTask))
    return { active: false, status: "carried out: all its tasks are completed" };
  if (own.length === 0 && !planning && plan.requests >= REQUESTS_TO_LAPSE)
    return { active: false, status: `${plan.status}, with ${since}` };
  if (
    own.length === 0 &&
    plan.edited &&
    !(request?.status === "open" && plan.requests <= (plan.status === "approved" ? 0 : 1))
  ) {
    return {
      active: false,
      status: `${plan.status} and worked on in a turn that has ended; whether all of it is done is not verified`,
    };
  }
  if (plan.status === "approved" || plan.edited)
    return { active: true, status: plan.edited ? "being carried out" : "approved" };
  const lapsed = planning ? "" : "; plan mode has lapsed while this plan is open";
  return { active: true, status: `${plan.status}, with no approval recorded${lapsed}` };
}

export interface PlanLine {
  text: string;
  at?: Plan["at"];
  active: boolean;
}

export function planLines({ ledger, outsidePlan }: BriefingInput): PlanLine[] {
  const { plan, goal } = ledger;
  const lines: PlanLine[] = [];
  if (outsidePlan) lines.push({ text: `Plan file: ${inline(outsidePlan, 300)}`, active: true });
  if (plan) {
    const { active, status } = standing(plan, ledger);
    const name = [plan.title && `"${inline(plan.title, 100)}"`, inline(plan.path, 300)].filter(Boolean).join(" ");
    lines.push({ at: plan.at, active, text: `${active ? "Plan" : "Earlier plan, not active:"} ${name} (${status})` });
  }
  if (goal?.text) {
    const active = !/^(?:complete|cleared)/.test(goal.status);
    lines.push({
      at: goal.at,
      active,
      text: `${active ? "Goal" : "Earlier goal"} (${inline(goal.status)}): ${inline(goal.text)}`,
    });
  }
  return lines;
}
