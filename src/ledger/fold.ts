import { oneLine, shorten } from "../text/shorten.ts";
import { type Event, isDialogue, type Place } from "../transcript/event.ts";
import { isOwnCall } from "../transcript/own.ts";
import { foldDelivery } from "./delivery.ts";
import { forgetMissedEdits } from "./failures.ts";
import type { At, Ledger } from "./ledger.ts";
import { append, take } from "./lists.ts";
import { foldAgent } from "./messages.ts";
import { foldQuestion } from "./questions.ts";
import { foldProgress, foldTurnEnd, isWork } from "./request.ts";
import { foldResult } from "./results.ts";
import { parseSteps } from "./shell.ts";
import { foldAssignment, foldHandoff, foldUser } from "./words.ts";
import { foldFile } from "./writes.ts";

type Of<Kind extends Event["kind"]> = Extract<Event, { kind: Kind }>;

/** Enough of a turn to tell which of the user's statements it took up. */
const MAX_ECHO_CHARS = 6000;
const MAX_LABEL_CHARS = 200;

const label = (text: string): string => shorten(oneLine(text.slice(0, 2 * MAX_LABEL_CHARS)), MAX_LABEL_CHARS);

function noteActivity(ledger: Ledger, text: string, final: boolean, at: At): void {
  const { turn } = ledger;
  if (turn.aside) return;
  ledger.acted = at;
  turn.interrupted = false;
  if (turn.echo.length < MAX_ECHO_CHARS) turn.echo += `${shorten(text, 1500)}\n`;
  foldProgress(ledger, final);
}

function foldPlan(ledger: Ledger, { status, path, text }: Of<"plan">, at: At): void {
  const earlier = !path || path === ledger.plan?.path || !ledger.plan?.path ? ledger.plan : undefined;
  const title = label((/^#+ (.+)/m.exec(text) ?? /(\S.*)/.exec(text))?.[1] ?? "") || (earlier?.title ?? "");
  ledger.plan = { at, status, path: path || (earlier?.path ?? ""), title, edited: false, requests: 0 };
}

/** A task keeps the place where it was first set, which tells what plan it belongs to. */
function foldTasks(ledger: Ledger, { whole, tasks }: Of<"tasks">, at: At): void {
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

/** Whether a command ends by itself soon, unlike a server or a watcher. */
function endsSoon(command: string): boolean {
  if (/watch|serve|\bdev\b|\bsleep |\btail -[fF]/.test(command)) return false;
  const steps = parseSteps(command);
  const brief = steps.every(({ kind, program }) => kind === "inspection" || /^(?:git|gh) /.test(program));
  return brief || steps.some(({ kind }) => kind === "check");
}

function foldWorker(ledger: Ledger, event: Of<"worker">, at: At): void {
  const earlier = take(ledger.workers, ({ id }) => id === event.id);
  const name = label(event.label);
  // A quick job's end can be written before the result that launches it, which alone has its label.
  const launchedLate = earlier?.label === "" && name !== "" && event.status === "running";
  const status = earlier && (event.status === "unknown" || launchedLate) ? earlier.status : event.status;
  // A command that was started again has a newer result.
  if (name && event.type === "shell")
    take(ledger.workers, (other) => other.label === name && other.status !== "running");
  const worker = {
    at: status === earlier?.status ? earlier.at : at,
    id: event.id,
    type: name ? event.type : (earlier?.type ?? event.type),
    label: name || (earlier?.label ?? ""),
    status,
    lapses: event.unwatched === true && endsSoon(event.label),
    report: status === "running" ? "" : (earlier?.report ?? ""),
  };
  append(ledger.workers, worker, 80, (other) => other.status !== "running");
}

/** A plugin's skill is invoked as `plugin:name`, while a read of its file shows only `name`. */
function foldSkill(ledger: Ledger, name: string, at: At): void {
  const earlier = take(ledger.skills, ({ text }) => text === name || text.endsWith(`:${name}`));
  if (name) append(ledger.skills, { at, text: earlier?.text ?? name }, 40);
}

/** Another process's jobs are not this one's to wait for. */
function foldTakeover(ledger: Ledger, handoff: boolean, at: At): void {
  for (const worker of ledger.workers) if (worker.status === "running") worker.status = "unknown";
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
      for (const key of ["cwd", "branch", "title", "model", "provider"] as const)
        ledger.session[key] = event[key] || ledger.session[key];
      break;
    case "user":
      foldUser(ledger, event, { ...at, line: event.textLine ?? line }, time);
      break;
    case "assignment":
      foldAssignment(ledger, event.text, at);
      break;
    case "agent":
      noteActivity(ledger, event.text, event.final, at);
      foldAgent(ledger, event.text, event.final, at);
      break;
    case "question":
      if (!ledger.turn.aside) foldQuestion(ledger, event.text, at);
      break;
    case "report": {
      const worker = ledger.workers.find(({ id }) => id === event.from);
      if (worker?.type === "agent") worker.report = shorten(event.text, 400);
      break;
    }
    case "call": {
      if (event.call.name === "user-shell") break;
      ledger.turn.aside &&= !isWork(event.call);
      noteActivity(ledger, event.call.subject, false, at);
      // Only the last word of a turn is its conclusion.
      const last = ledger.messages.at(-1);
      if (last?.at.seq === at.seq - 1) last.final = false;
      break;
    }
    case "result":
      if (!isOwnCall(event.call.subject)) foldResult(ledger, event, at);
      break;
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
      for (const worker of ledger.workers) if (worker.lapses && worker.status === "running") worker.status = "unknown";
      foldTurnEnd(ledger, event.end);
      break;
    case "takeover":
      foldTakeover(ledger, event.handoff, at);
      break;
  }
}
