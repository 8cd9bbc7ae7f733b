import type { Ledger, Plan } from "../ledger/ledger.ts";
import { REQUESTS_TO_LAPSE } from "../ledger/plans.ts";
import { inline } from "../text/quote.ts";
import { count } from "../text/shorten.ts";
import { opensTurn } from "../transcript/event.ts";
import type { BriefingInput } from "./input.ts";

/** Agents forget to tick off their last tasks, so even open ones keep a plan active only for this many requests. */
const REQUESTS_TO_ABANDON = 10;
/** A list that this many commits or requests have passed by is no longer kept up. */
const STALE_AFTER = 3;

export const isOpenTask = ({ status }: { status: string }): boolean => !/^(?:completed|done|cancell?ed)$/.test(status);

/** The tasks that were set for this plan: those of the first turn to set any, if that came soon after it. */
function tasksOf(plan: Plan, { tasks, words }: Ledger): Ledger["tasks"] {
  const requests = words.filter(({ at, via }) => at.seq > plan.at.seq && opensTurn(via));
  const later = tasks.filter(({ at }) => at.seq > plan.at.seq);
  const turns = later.map((task) => requests.filter(({ at }) => at.seq < task.at.seq).length);
  const first = Math.min(...turns);
  return first < REQUESTS_TO_LAPSE ? later.filter((_, index) => turns[index] === first) : [];
}

/** No host records that a plan was carried out, so this says only what the transcript shows. */
function standing(plan: Plan, ledger: Ledger): { active: boolean; status: string } {
  const begun = plan.status === "approved" || plan.edited;
  // Tasks from while a plan is drafted are about drafting it.
  const own = begun ? tasksOf(plan, ledger) : [];
  const open = own.filter(isOpenTask).length;
  const past = (status: string): { active: boolean; status: string } => ({ active: false, status });
  const since = `${plan.status}${plan.edited ? " and worked on" : ""}, with ${count(plan.requests, "request")} since`;
  const answered = ledger.request?.status === "answered" || ledger.request?.status === "replied";
  // An agent that asks whether to go on has not finished.
  const turnEnded = plan.requests > 0 || (answered && !ledger.question);
  if (plan.status === "rejected") return past("rejected by the user");
  // Neither the refusal nor the edits show what the user decided in the end.
  if (plan.status === "declined")
    return plan.edited
      ? { active: !turnEnded, status: "declined when proposed; files have been edited since" }
      : {
          active: ledger.planning && plan.requests < REQUESTS_TO_LAPSE,
          status: "declined when proposed, with no approval recorded",
        };
  if (own.length > 0 && open === 0) return past("carried out: all its tasks are completed");
  if (open > 0 && plan.requests >= REQUESTS_TO_ABANDON) return past(`${since}; ${count(open, "task")} left open`);
  if (open === 0 && plan.requests >= REQUESTS_TO_LAPSE && (begun || !ledger.planning)) return past(since);
  if (open === 0 && plan.edited && turnEnded)
    return past(`${plan.status} and worked on in a turn that has ended; whether all of it is done is not verified`);
  if (plan.status === "approved") return { active: true, status: plan.edited ? "being carried out" : "approved" };
  if (plan.edited) return { active: true, status: `${plan.status}; files have been edited since` };
  const lapsed = ledger.planning ? "" : "; plan mode has lapsed while this plan is open";
  return { active: true, status: `${plan.status}, with no approval recorded${lapsed}` };
}

/** A caution for open tasks that the work has left behind. */
export function staleTaskLines({ tasks, tasksUpdated: at, artifacts, words }: Ledger): Pick<PlanLine, "text" | "at">[] {
  if (!at || !tasks.some(isOpenTask)) return [];
  const commits = artifacts.filter((made) => made.at.seq > at.seq && made.kind === "commit").length;
  const requests = words.filter((word) => word.at.seq > at.seq && word.via === "prompt").length;
  if (Math.max(commits, requests) < STALE_AFTER) return [];
  const since = commits >= STALE_AFTER ? "commits" : "requests";
  return [{ at, text: `Last updated here; several ${since} followed, so open tasks may be done.` }];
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
