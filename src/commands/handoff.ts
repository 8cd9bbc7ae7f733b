import { existsSync } from "node:fs";
import { renderBriefing } from "../briefing/briefing.ts";
import { HOSTS } from "../hosts/hosts.ts";
import { handoffLine } from "../transcript/handoff.ts";
import { transcriptName } from "../transcript/names.ts";
import { byPrefix, namedSession, threadOf } from "./choose.ts";
import { inspect } from "./inspect.ts";
import { ago, print } from "./output.ts";
import { type Row, rowsOf, tableOf } from "./rows.ts";
import { callerIds, type HostView, mainSessions, openHosts } from "./sessions.ts";

const OFFERED = 8;
/** Fewer characters, such as "add", are more likely a word of a title. */
const LOOKS_LIKE_ID = /^[\w-]{6,}$/;

/** This project's other sessions that fit the words: each is the start of an id, a host's name or part of a title. */
function candidates(hosts: readonly HostView[], words: readonly string[]): Row[] {
  const others = mainSessions(hosts, false).filter(({ session }) => !callerIds().includes(session.id));
  const fits = ({ id, host, title }: Row, word: string): boolean =>
    Object.hasOwn(HOSTS, word) ? host === word : id.startsWith(word) || title.toLowerCase().includes(word);
  // A session with no title had no prompt.
  const hasWork = ({ title }: Row): boolean => title !== "";
  return rowsOf(others).filter((row) => hasWork(row) && words.every((word) => fits(row, word.toLowerCase())));
}

/** Whether a word names a session outright, in whatever project. */
function isName(hosts: readonly HostView[], word: string): boolean {
  if (transcriptName(word).endsWith(".jsonl") && (/[\\/]/.test(word) || existsSync(word))) return true;
  return LOOKS_LIKE_ID.test(word) && byPrefix(hosts, word).length > 0;
}

/** Prints another session's briefing for the calling agent, under a line that links the two threads. */
export async function handoff(words: readonly string[]): Promise<void> {
  const hosts = await openHosts();
  let name = words.length === 1 && isName(hosts, words[0] ?? "") ? words[0] : undefined;
  if (name === undefined) {
    const rows = candidates(
      hosts,
      words.flatMap((word) => word.split(/\s+/)),
    );
    if (rows.length > 1) {
      print(
        `${rows.length} sessions fit${rows.length > OFFERED ? `; these are the newest ${OFFERED}` : ""}. Nothing was loaded. Ask the user which one; handoff takes its ID.\n`,
      );
      print(tableOf(rows.slice(0, OFFERED), false));
      return;
    }
    name = rows[0]?.transcript;
  }
  if (name === undefined)
    throw new Error(
      `no other session of this project fits${words.length > 0 ? ` "${words.join(" ")}"` : ""}; "list --all" shows the ids of every project's`,
    );
  const session = namedSession(hosts, name);
  if (callerIds().includes(session.id)) throw new Error("that is the calling thread; a handoff loads another session");

  const thread = threadOf(session);
  const { reading, input } = inspect(thread);
  // The host that reads this never had the source's prompts.
  const { record, state } = renderBriefing({ ...input, keptPromptBytes: 0 }, thread.settings("BRIEFING_CHARS"));
  print(handoffLine({ host: thread.host.name, path: thread.transcript, bytes: reading.progress.sources[0].bytes }));
  print(
    `Handed over from the ${thread.host.title} session ${thread.id}, last active ${ago(session.modified)}. The user's rules in it hold here too. Its jobs and subagents do not run in this session.\n`,
  );
  print(`${record}\n\n${state}`);
}
