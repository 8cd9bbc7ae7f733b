import { namedSession } from "./choose.ts";
import { print, printJson, remark } from "./output.ts";
import { rowsOf, tableOf } from "./rows.ts";
import { mainSessions, openHosts, originOf } from "./sessions.ts";

export async function list(
  name: string | undefined,
  { all = false, json }: { all?: boolean; json?: boolean },
): Promise<void> {
  const hosts = await openHosts();
  const session = name ? namedSession(hosts, name) : undefined;
  const origin = session && originOf(session);
  if (session && !origin) throw new Error(`the transcript ${session.transcript} cannot be read`);
  const rows = rowsOf(session && origin ? [{ session, origin }] : mainSessions(hosts, all));
  if (json) printJson(rows);
  else if (rows.length > 0) print(tableOf(rows, all));
  else
    remark(
      all
        ? "No sessions of either host were found."
        : `No sessions were found for ${process.cwd()}; --all lists every project's.`,
    );
}
