import { namedSession } from "./choose.ts";
import { print, printJson, remark } from "./output.ts";
import { rowsOf, tableOf } from "./rows.ts";
import {
  findSessions,
  type HostView,
  mainSessions,
  openHosts,
  originOf,
  type Session,
  storedSessions,
} from "./sessions.ts";

/** Those that only the store knows: their backups cannot be restored or forgotten without the id. */
function onlyStored(hosts: readonly HostView[]): Session[] {
  const live = new Set(findSessions(hosts).map(({ id }) => id));
  return hosts.flatMap(storedSessions).filter(({ id, subagent }) => !subagent && !live.has(id));
}

export async function list(
  name: string | undefined,
  { all = false, json }: { all?: boolean; json?: boolean },
): Promise<void> {
  const hosts = await openHosts();
  const main = name === undefined ? mainSessions(hosts, all) : [];
  const others = name === undefined ? (all ? onlyStored(hosts) : []) : [namedSession(hosts, name)];
  const rows = rowsOf([...main, ...others.map((session) => ({ session, origin: originOf(session) }))]);
  if (json) printJson(rows);
  else if (rows.length > 0) print(tableOf(rows, all));
  else
    remark(
      all
        ? "No sessions of either host were found."
        : `No sessions were found for ${process.cwd()}; --all lists every project's.`,
    );
}
