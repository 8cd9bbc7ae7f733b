import { remember, settle } from "../calls.ts";
import type { Context } from "./state.ts";

/** A teammate is a subagent that stays until it is shut down. Its name is its address. */

const TERMINATED =
  /^<teammate-message teammate_id="system">\s*\{"type":"teammate_terminated","message":"(\S+) has shut down/gm;

export function startTeammate({ state, emit }: Context, id: string, label: string): void {
  settle(state.teammates, id);
  remember(state.teammates, { id });
  emit({ kind: "worker", id, type: "agent", label, status: "running" });
}

function endTeammate({ state, emit }: Context, id: string): void {
  if (settle(state.teammates, id)) emit({ kind: "worker", id, type: "agent", label: "", status: "stopped" });
}

export function readTeamNotices(context: Context, text: string): void {
  if (context.state.teammates.length === 0) return;
  for (const [, id = ""] of text.matchAll(TERMINATED)) endTeammate(context, id);
}

/** The host deletes a team only once its members have gone, and the task list goes with it. */
export function endTeam(context: Context): void {
  for (const { id } of [...context.state.teammates]) endTeammate(context, id);
  context.emit({ kind: "tasks", whole: true, tasks: [] });
}
