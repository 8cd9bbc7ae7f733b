import type { Of } from "../transcript/event.ts";
import type { At, Ledger } from "./ledger.ts";
import { append, label, take } from "./lists.ts";
import { parseSteps } from "./shell/steps.ts";

/** Servers, tunnels and watchers, which run until they are stopped. */
const RUNS_ON =
  /watch|serve|daemon|[ :](?:dev|start|up|preview|dashboard|--port|--follow|port-forward)(?![\w/.-])|^(?:ngrok|cloudflared|\w+corn|nodemon|vite$|flask run|ssh .*-[LRN])/;
/** What keeps a check or an inspection going. Their operands may well name a server. */
const FOLLOWS = /^tail -[fF]|\blogs (?:\S+ )*-f\b|[ :-]watch(?:All)?(?![\w/.])/;
/** Version control, and the subcommands with which any program only answers. */
const BRIEF = /^(?:git|gh) |^\S+ (?:--\S+ )*(?:show|list|status|get|view|info)\b/;
/** Any other job is believed for this many turns, the one that started it included. */
const TURNS_TO_LAPSE = 3;

/** For how many turns a job whose end may never be recorded is believed to run. */
function turnsOf(command: string): number | undefined {
  const steps = parseSteps(command);
  if (steps.some(({ kind, program }) => FOLLOWS.test(program) || (kind === "action" && RUNS_ON.test(program))))
    return undefined;
  if (steps.some(({ program }) => program.startsWith("sleep "))) return TURNS_TO_LAPSE;
  const brief = steps.every(({ kind, program }) => kind === "inspection" || BRIEF.test(program));
  return brief || steps.some(({ kind }) => kind === "check") ? 1 : TURNS_TO_LAPSE;
}

export function ageWorkers({ workers }: Ledger): void {
  for (const worker of workers)
    if (worker.status === "running" && worker.turnsLeft && --worker.turnsLeft === 0) worker.status = "unknown";
}

export function foldWorker(ledger: Ledger, event: Of<"worker">, at: At): void {
  const earlier = take(ledger.workers, ({ id }) => id === event.id);
  const name = label(event.label);
  // A quick job's end can be written before the result that launches it, which alone has its label.
  const launchedLate = earlier?.label === "" && name !== "" && event.status === "running";
  const status = earlier && (event.status === "unknown" || launchedLate) ? earlier.status : event.status;
  // A command that was started again has a newer result, and the agent no longer waits for one that ends unrecorded.
  if (name && event.type === "shell")
    take(
      ledger.workers,
      (other) => other.label === name && (other.status !== "running" || (!earlier && !!other.turnsLeft)),
    );
  const turnsLeft = event.unwatched && turnsOf(event.label);
  // A subagent that is resumed under a new description has another task, which its earlier line does not tell of.
  const renamed = event.type === "agent" && !!name && !!earlier?.label && name !== earlier.label;
  const worker = {
    at: status === earlier?.status && !renamed ? earlier.at : at,
    id: event.id,
    type: name ? event.type : (earlier?.type ?? event.type),
    label: name || (earlier?.label ?? ""),
    status,
    ...(turnsLeft ? { turnsLeft } : {}),
    report: status === "running" ? "" : (earlier?.report ?? ""),
  };
  append(ledger.workers, worker, 80, (other) => other.status !== "running");
}
