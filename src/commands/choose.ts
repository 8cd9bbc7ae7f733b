import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { hostOf } from "../hosts/hosts.ts";
import { backupFolder, statePath } from "../store/documents.ts";
import { openHome, openThread, type Thread } from "../store/home.ts";
import { storedPath } from "../transcript/compressed.ts";
import { ago, remark } from "./output.ts";
import {
  callerIds,
  findSessions,
  type HostView,
  inThisProject,
  openHosts,
  originOf,
  type Session,
  sessionAt,
  storedSessions,
} from "./sessions.ts";

const SHOWN_MATCHES = 8;

function byPath(hosts: readonly HostView[], given: string): Session {
  const path = storedPath(resolve(given));
  const stored = hosts.flatMap(storedSessions).filter(({ transcript }) => transcript === path);
  const known = stored.find(({ id, home }) => id === home.host.threadIdOf(path)) ?? stored[0];
  if (known) return known;
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) throw new Error(`there is no transcript at ${path}`);
  const host = hostOf(path);
  const view = hosts.find(({ home }) => home.host === host) as HostView;
  return sessionAt(
    view,
    host
      .threadIdOf(path)
      .replace(/^\W|[^\w-]/g, "_")
      .slice(0, 128),
    path,
  );
}

export function byPrefix(hosts: readonly HostView[], prefix: string): Session[] {
  const live = findSessions(hosts, prefix);
  if (live.some(({ id }) => id === prefix)) return live.filter(({ id }) => id === prefix);
  const stored = hosts
    .flatMap(storedSessions)
    .filter(({ id }) => id.startsWith(prefix) && !live.some((session) => session.id === id));
  const exact = stored.filter(({ id }) => id === prefix);
  return exact.length > 0 ? exact : [...live, ...stored];
}

/** A session by its id, a unique prefix of that, or its transcript's path. */
export function namedSession(hosts: readonly HostView[], name: string): Session {
  // As from a script's unset variable. It must not mean the default, least of all to `forget`.
  if (!name.trim()) throw new Error("the session's name is empty");
  if (/[\\/.]/.test(name)) return byPath(hosts, name);
  const [match, ...others] = byPrefix(hosts, name);
  if (!match && existsSync(name)) return byPath(hosts, name);
  if (!match) throw new Error(`no session's id begins with "${name}"; "compact-plus list --all" shows them`);
  if (others.length === 0) return match;
  const ids = [match, ...others].slice(0, SHOWN_MATCHES).map(({ id }) => `\n  ${id}`);
  throw new Error(`${others.length + 1} sessions begin with "${name}"; give more of the id:${ids.join("")}`);
}

function defaultSession(hosts: readonly HostView[]): Session {
  const [own] = callerIds()
    .flatMap((id) => byPrefix(hosts, id))
    .sort((a, b) => b.modified - a.modified);
  // An agent whose own thread cannot be found must not be handed another's in its place.
  if (!own && callerIds().length > 0)
    throw new Error(`the calling thread ${callerIds()[0]} has no transcript; name a session`);
  const isHere = inThisProject();
  const session = own ?? findSessions(hosts).find((candidate) => isHere(originOf(candidate)));
  if (!session)
    throw new Error(`no session was found for ${process.cwd()}; name one, or see "compact-plus list --all"`);
  remark(
    `Session ${session.id} (${session.home.host.title}, ${own ? "the calling thread" : `the newest of this project, active ${ago(session.modified)}`})`,
  );
  return session;
}

export function threadOf({ home, id, transcript }: Session): Thread {
  // Opened again, so that it is this host's pattern that gets redacted.
  return openThread(openHome(home.host, true), { id, sessionId: id, transcript, cwd: undefined });
}

export async function chooseThread(name: string | undefined): Promise<Thread> {
  const hosts = await openHosts();
  return threadOf(name === undefined ? defaultSession(hosts) : namedSession(hosts, name));
}

/** For the commands that read the transcript itself. */
export function requireTranscript(thread: Thread): Thread {
  if (existsSync(thread.transcript)) return thread;
  const left = [
    existsSync(statePath(thread.folder)) && `its last state is ${statePath(thread.folder)}`,
    existsSync(backupFolder(thread.folder)) && `"compact-plus restore ${thread.id}" lists its backups`,
  ];
  throw new Error([`the transcript ${thread.transcript} is gone`, ...left].filter(Boolean).join("; "));
}
