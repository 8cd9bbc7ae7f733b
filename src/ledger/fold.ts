import { shorten } from "../text/shorten.ts";
import { type Event, isDialogue, markedLine, type Place } from "../transcript/event.ts";
import { foldDelivery } from "./delivery.ts";
import { foldEcho } from "./echo.ts";
import { forgetMissedEdits } from "./failures.ts";
import { foldFile } from "./files.ts";
import type { At, Ledger } from "./ledger.ts";
import { append, label, take } from "./lists.ts";
import { foldAgent } from "./messages.ts";
import { withoutOwnOutput } from "./own-output.ts";
import { foldPlan, foldPlanReply, foldTasks } from "./plans.ts";
import { foldQuestion } from "./questions.ts";
import { foldProgress, foldTurnEnd, isWork } from "./request.ts";
import { foldResult } from "./results.ts";
import { recordPasted } from "./shell/reruns.ts";
import { foldAssignment, foldHandoff, foldUser } from "./words.ts";
import { ageWorkers, foldWorker } from "./workers.ts";

function noteActivity(ledger: Ledger, text: string, final: boolean, at: At): void {
  const { turn } = ledger;
  if (turn.aside) return;
  ledger.acted = at;
  turn.interrupted = false;
  foldEcho(turn, text);
  foldProgress(ledger, final);
}

/** A plugin's skill is invoked as `plugin:name`, and then read as `name`. For a later request, that may be another skill. */
function foldSkill({ skills, request }: Ledger, name: string, at: At): void {
  if (!name || skills.some((skill) => skill.at.seq > (request?.at.seq ?? 0) && skill.text.endsWith(`:${name}`))) return;
  take(skills, ({ text }) => text === name);
  append(skills, { at, text: name }, 40);
}

/** Another process's jobs are not this one's to wait for. */
function foldTakeover(ledger: Ledger, handoff: boolean, at: At): void {
  for (const worker of ledger.workers)
    if (worker.status === "running" || worker.status === "idle") worker.status = "unknown";
  if (handoff) foldHandoff(ledger, at);
}

/** Adds one event to the ledger, in place. The same events give the same ledger, however they are batched. */
export function fold(ledger: Ledger, event: Event, { file, line, time = "" }: Place & { time?: string }): void {
  const at: At = { file, line, seq: ++ledger.seq };
  foldDelivery(ledger.delivery, event);
  if (isDialogue(event)) {
    while (ledger.latest.length < file) ledger.latest.push(0);
    ledger.latest[file] = line;
  }
  switch (event.kind) {
    case "session":
      for (const key of ["cwd", "branch", "model", "provider"] as const)
        ledger.session[key] = event[key] || ledger.session[key];
      break;
    case "user":
      foldPlanReply(ledger, event);
      recordPasted(ledger, event.text, at);
      foldUser(ledger, event, { ...at, line: markedLine(event, line) }, time);
      break;
    case "assignment":
      foldAssignment(ledger, event.text, at);
      break;
    case "agent":
      noteActivity(ledger, event.text, event.final, at);
      foldAgent(ledger, event.text, event.final, at);
      break;
    case "question":
      foldQuestion(ledger, event.text, at);
      break;
    case "report": {
      const worker = ledger.workers.find(({ id }) => id === event.from);
      if (worker?.type === "agent") worker.report = shorten(event.text, 400);
      break;
    }
    case "call": {
      if (event.call.byUser) break;
      ledger.turn.aside &&= !isWork(event.call);
      noteActivity(ledger, event.call.subject, false, at);
      // Only the last word of a turn is its conclusion.
      const last = ledger.messages.at(-1);
      if (last?.at.seq === at.seq - 1) last.final = false;
      break;
    }
    case "result": {
      const result = withoutOwnOutput(event);
      if (result) foldResult(ledger, result, at);
      break;
    }
    case "file":
      foldFile(ledger, event.path, event.change, at);
      forgetMissedEdits(ledger, event.path);
      break;
    case "tasks":
      foldTasks(ledger, event, at);
      break;
    case "plan":
      foldPlan(ledger, event, at);
      break;
    case "mode":
      ledger.planning = event.planning;
      break;
    case "goal":
      ledger.goal = { at, text: shorten(event.text, 600) || (ledger.goal?.text ?? ""), status: label(event.status) };
      break;
    case "worker":
      foldWorker(ledger, event, at);
      break;
    case "skill":
      foldSkill(ledger, label(event.name), at);
      break;
    case "turn":
      ageWorkers(ledger);
      foldTurnEnd(ledger, event.end);
      break;
    case "takeover":
      foldTakeover(ledger, event.handoff, at);
      break;
  }
}
