import { existsSync } from "node:fs";
import type { Finding } from "../hosts/host.ts";
import { HOSTS } from "../hosts/hosts.ts";
import { askForNotes } from "../notes/ask.ts";
import { backendInput } from "../notes/prompt.ts";
import { readVersions } from "../store/backup-index.ts";
import { statePath } from "../store/documents.ts";
import { type Home, openHome, type Thread } from "../store/home.ts";
import { notesVersions } from "../store/notes.ts";
import { readNotesProblem } from "../store/status.ts";
import { clean } from "../text/clean.ts";
import { messageOf } from "../text/errors.ts";
import { count } from "../text/shorten.ts";
import { callSettings, configuredBackends } from "../thread/backends.ts";
import { checkBackend, checkLog, checkNode, checkSettings, checkStore, describeAttempt } from "./checks.ts";
import { chooseThread } from "./choose.ts";
import { ago, print, printJson, styled } from "./output.ts";
import { callerIds } from "./sessions.ts";

const LEVEL_STYLES = { ok: "green", note: "yellow", problem: "red" } as const;

interface Group {
  title: string;
  findings: Finding[];
}

/** One small real call, with none of the user's conversation in it. */
async function tryBackend(home: Home): Promise<Finding[]> {
  const digest = "[L1] user: This is a test of the connection.\n";
  const { attempts, items } = await askForNotes(configuredBackends(home), {
    input: backendInput({ notes: undefined, facts: "None.", digest, focus: "" }),
    ...callSettings(home),
    sessionId: "doctor",
    transcriptPath: "",
    cwd: process.cwd(),
    thread: undefined,
  });
  return attempts.length > 0
    ? attempts.map((attempt) => describeAttempt(attempt, items !== undefined))
    : checkBackend(home);
}

/** `tried` holds the backends that were called for another host. It is absent if none is to be called. */
async function checkHost(home: Home, tried: Set<string> | undefined): Promise<Finding[]> {
  const install = await home.host.checkInstall().catch((error): Finding[] => [
    {
      level: "problem",
      text: `The host's configuration cannot be read: ${messageOf(error)}`,
      fix: `Repair it in ${home.host.configDir()}.`,
    },
  ]);
  const store = checkStore(home);
  if (store.level === "problem") return [...install, store];
  const unused = install.every(({ level }) => level === "note") && !existsSync(home.root);
  const backends = configuredBackends(home).join("\n");
  const callBackend =
    backends !== "" && tried?.has(backends) === false && (!unused || Boolean(home.settings("PRIMARY_BACKEND")));
  if (callBackend) tried.add(backends);
  else if (unused) return install;
  return [
    ...install,
    store,
    ...checkSettings(home),
    ...(callBackend ? await tryBackend(home) : checkBackend(home)),
    ...checkLog(home),
  ];
}

async function checkThread(thread: Thread): Promise<Finding[]> {
  if (!existsSync(statePath(thread.folder)))
    return [{ level: "ok", text: "Nothing is saved yet. The state is saved when the session compacts." }];
  const backups = await readVersions(thread);
  const last = backups.at(-1);
  const held = `${count(notesVersions(thread.folder).length, "version")} of the notes and ${count(backups.length, "backup")}${last ? `, the last ${ago(last.at)}` : ""}`;
  const problem = readNotesProblem(thread);
  const failed: Finding[] = problem
    ? [{ level: "note", text: `Its last compaction brought no notes: ${problem}.`, fix: "See the backend above." }]
    : [];
  return [{ level: "ok", text: `Saved: ${statePath(thread.folder)}, with ${held}.` }, ...failed];
}

function printGroup({ title, findings }: Group): void {
  print(styled("bold", title));
  const indented = (text: string): string => text.replaceAll("\n", `\n${" ".repeat(11)}`);
  for (const { level, text, fix } of findings) {
    print(`  ${styled(LEVEL_STYLES[level], level.padEnd(8))} ${clean(indented(fix ? `${text}\nFix: ${fix}` : text))}`);
  }
}

export async function doctor(
  name: string | undefined,
  { backend = false, json }: { backend?: boolean; json?: boolean },
): Promise<void> {
  // With no session to speak of, the rest is still worth checking.
  const thread = await chooseThread(name).catch((error) => (name !== undefined ? Promise.reject(error) : undefined));
  const groups: Group[] = [{ title: "Runtime", findings: [checkNode()] }];
  // An agent asks about its own host.
  const hosts = thread && (name || callerIds().includes(thread.id)) ? [thread.host] : Object.values(HOSTS);
  const tried = backend ? new Set<string>() : undefined;
  for (const host of hosts) groups.push({ title: host.title, findings: await checkHost(openHome(host, true), tried) });
  if (backend && tried?.size === 0) {
    const fix = "Install the plugin, or set COMPACT_PLUS_PRIMARY_BACKEND to the backend to try.";
    groups.push({ title: "Backend", findings: [{ level: "problem", text: "There was no backend to call.", fix }] });
  }
  if (thread) groups.push({ title: `Session ${thread.id}`, findings: await checkThread(thread) });

  const problems = groups.flatMap(({ findings }) => findings).filter(({ level }) => level === "problem").length;
  if (json) printJson({ ok: problems === 0, groups });
  else for (const group of groups) printGroup(group);
  if (problems > 0) throw new Error(`${count(problems, "problem")} found`);
}
