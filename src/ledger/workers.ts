import type { Of } from "../transcript/event.ts";
import type { At, Ledger } from "./ledger.ts";
import { append, label, take } from "./lists.ts";
import { parseSteps } from "./shell/steps.ts";

/** Whether a command ends by itself soon, unlike a server or a watcher. */
function endsSoon(command: string): boolean {
  if (/watch|serve|\bdev\b|\bsleep |\btail -[fF]/.test(command)) return false;
  const steps = parseSteps(command);
  const brief = steps.every(({ kind, program }) => kind === "inspection" || /^(?:git|gh) /.test(program));
  return brief || steps.some(({ kind }) => kind === "check");
}

export function foldWorker(ledger: Ledger, event: Of<"worker">, at: At): void {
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
