import { type Fields, fields, list, string } from "../../text/json.ts";
import { remember, settle } from "../calls.ts";
import type { Context } from "./state.ts";

/** A teammate is a subagent that stays until it is shut down. Its name is its address. */

/** A message's sender and, if the host wrote it, its type and the first word of its text. */
const MESSAGE =
  /^<teammate-message teammate_id="([^"]+)"(?: \w+="[^"]*")*>\s*(?:\{"type":"(\w+)"(?:,"message":"(\S+))?)?/gm;

export function startTeammate({ state, emit }: Context, id: string, label: string): void {
  settle(state.teammates, id);
  remember(state.teammates, { id });
  emit({ kind: "worker", id, type: "agent", label, status: "running" });
}

function endTeammate({ state, emit }: Context, id: string): void {
  if (settle(state.teammates, id)) emit({ kind: "worker", id, type: "agent", label: "", status: "stopped" });
}

function setStatus({ state, emit }: Context, id: string, status: "running" | "idle"): void {
  if (state.teammates.some((mate) => mate.id === id)) emit({ kind: "worker", id, type: "agent", label: "", status });
}

export function readTeamNotices(context: Context, text: string): void {
  if (context.state.teammates.length === 0) return;
  for (const [, from = "", type, named = ""] of text.matchAll(MESSAGE)) {
    if (from === "system" && type === "teammate_terminated") endTeammate(context, named);
    else if (type === "idle_notification") setStatus(context, from, "idle");
    // Teammates wake each other, which shows only when one speaks again.
    else if (!type) setStatus(context, from, "running");
  }
}

/** A message sets an idle teammate to work again. A request to shut down has no routing, and does not. */
export function wakeTeammates(context: Context, { routing, recipients }: Fields): void {
  const target = string(fields(routing).target).replace(/^@/, "");
  for (const id of [target, ...list(recipients).map(string)]) setStatus(context, id, "running");
}

/** The host deletes a team only once its members have gone, and the task list goes with it. */
export function endTeam(context: Context): void {
  for (const { id } of [...context.state.teammates]) endTeammate(context, id);
  context.emit({ kind: "tasks", whole: true, tasks: [] });
}
