import { statSync } from "node:fs";
import { globSync } from "tinyglobby";
import type { Catalog } from "../hosts/host.ts";
import { HOSTS } from "../hosts/hosts.ts";
import { type Home, openHome, THREAD_ID } from "../store/home.ts";
import { storedThreads } from "../store/retention.ts";
import { repositoryOf } from "../thread/git.ts";
import { storedPath } from "../transcript/compressed.ts";
import { findInOpening } from "./opening.ts";

export interface Session {
  home: Home;
  catalog: Catalog;
  id: string;
  transcript: string;
  modified: number;
  bytes: number;
}

export interface HostView {
  home: Home;
  catalog: Catalog;
}

export function openHosts(): Promise<HostView[]> {
  return Promise.all(
    Object.values(HOSTS).map(async (host) => ({ home: openHome(host, true), catalog: await host.catalog() })),
  );
}

export function sessionAt(view: HostView, id: string, transcript: string): Session {
  const stats = statSync(transcript, { throwIfNoEntry: false });
  return { ...view, id, transcript, modified: stats?.mtimeMs ?? 0, bytes: stats?.size ?? 0 };
}

/** The hosts' sessions whose ids begin with `prefix`, newest first. Of a thread's several files, the newest stands for it. */
export function findSessions(hosts: readonly HostView[], prefix = ""): Session[] {
  const found = hosts.flatMap((view) => {
    const { host } = view.home;
    const patterns = [...view.catalog.sessions, ...(prefix ? view.catalog.subagents : [])];
    return globSync(patterns, { cwd: host.configDir(), absolute: true, expandDirectories: false })
      .map((path) => ({ path, id: host.threadIdOf(path) }))
      .filter(({ id }) => id.startsWith(prefix) && THREAD_ID.test(id))
      .map(({ path, id }) => sessionAt(view, id, path));
  });
  const oldestFirst = found.sort((a, b) => a.modified - b.modified || a.transcript.localeCompare(b.transcript));
  return [...new Map(oldestFirst.map((session) => [`${session.home.host.name} ${session.id}`, session])).values()].sort(
    (a, b) => b.modified - a.modified,
  );
}

/** Threads that we hold, whose transcripts may be gone or may lie outside the host's folders. */
export function storedSessions(view: HostView): (Session & { subagent: boolean })[] {
  return storedThreads(view.home)
    .filter(({ host }) => host === view.home.host.name)
    .map(({ id, sessionId, transcript }) => ({
      ...sessionAt(view, id, storedPath(transcript)),
      subagent: id !== sessionId,
    }));
}

export interface Origin {
  cwd: string;
  subagent: boolean;
}

/** Undefined for a file that cannot be read. */
export function originOf({ transcript, catalog }: Session): Origin | undefined {
  try {
    return findInOpening(transcript, catalog.origin) ?? { cwd: "", subagent: false };
  } catch {
    return undefined;
  }
}

/** A project is a repository or, outside one, a folder. */
export function inThisProject(): (origin: Origin | undefined) => boolean {
  const roots = new Map<string, string>();
  const rootOf = (folder: string): string => {
    if (!roots.has(folder)) roots.set(folder, repositoryOf(folder) ?? folder);
    return roots.get(folder) as string;
  };
  const here = rootOf(process.cwd());
  return (origin) => origin !== undefined && !origin.subagent && origin.cwd !== "" && rootOf(origin.cwd) === here;
}

/** The sessions that people started, in this project or in all, newest first. */
export function mainSessions(hosts: readonly HostView[], all: boolean): { session: Session; origin: Origin }[] {
  const isHere = inThisProject();
  return findSessions(hosts).flatMap((session) => {
    const origin = originOf(session);
    return origin && !origin.subagent && (all || isHere(origin)) ? [{ session, origin }] : [];
  });
}

/** The threads of the agents whose shell this runs in. There are two when one host was started from the other. */
export function callerIds(): string[] {
  return Object.values(HOSTS).flatMap(({ callerVariable }) => process.env[callerVariable] || []);
}
