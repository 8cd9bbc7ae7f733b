// What the tests of faults share: a fake backend, and checks that nothing was lost or left behind.
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { expect, onTestFinished } from "vitest";
import { HOSTS } from "../../src/hosts/hosts.ts";
import { readers } from "../../src/hosts/readers.ts";
import { SECTIONS } from "../../src/notes/sections.ts";
import { settingsFrom } from "../../src/settings.ts";
import { readVersions } from "../../src/store/backup-index.ts";
import { restoredBytes } from "../../src/store/backups.ts";
import { walkThread } from "../../src/transcript/walk.ts";
import { isRunning, Sandbox } from "./sandbox.mjs";

export const RULE = "Never touch the vendor folder.";
export const NOTE = "The queue was chosen over polling because polling drops events.";

/** A sandbox that is removed when the test ends. */
export function scratch(env) {
  const sandbox = new Sandbox(env);
  onTestFinished(() => sandbox.close());
  return sandbox;
}

/** A sandbox whose backend answers with NOTE and keeps its input in `digest.txt`. Every process lists its pid. */
export function scratchWithNotes() {
  const sandbox = scratch();
  const reply = SECTIONS.map((name) => `## ${name}\n- ${name === "Session Decisions" ? NOTE : "None."}\n`);
  writeFileSync(join(sandbox.root, "reply.md"), `# Compact Prep State\n${reply.join("")}`);
  const listPid = 'require("fs").appendFileSync(process.env.HOME + "/pids", process.pid + "\\n")';
  writeFileSync(join(sandbox.root, "list-pid.cjs"), listPid);
  sandbox.env.NODE_OPTIONS = `--require "${join(sandbox.root, "list-pid.cjs")}"`;
  sandbox.env.COMPACT_PLUS_PRIMARY_BACKEND = 'echo $$ >> "$HOME/pids"; cat > "$HOME/digest.txt"; cat "$HOME/reply.md"';
  return sandbox;
}

/** Waits until every process of a `scratchWithNotes` sandbox has ended. */
export async function allEnded(sandbox) {
  const path = join(sandbox.root, "pids");
  await sandbox.settled();
  const running = () => readFileSync(path, "utf8").split("\n").filter(Boolean).slice(-100).filter(isRunning);
  // One look decides, since a process whose parent was killed may list itself at any moment.
  let left = running();
  for (let tries = 0; left.length > 0 && tries < 2000; tries++) left = await pause(10).then(running);
  expect(left).toEqual([]);
}

/** A whole compaction, with its worker finished. */
export async function compacted(sandbox, transcript, options) {
  const briefing = await sandbox.compact(transcript, options);
  await sandbox.settled();
  return briefing;
}

/** A thread as the store's functions take it. What it logs is in `logged`. */
export function threadOf(sandbox, transcript) {
  const logged = [];
  return {
    host: HOSTS[transcript.host],
    root: sandbox.store(transcript.host),
    folder: sandbox.folder(transcript),
    id: transcript.id,
    sessionId: transcript.id,
    transcript: transcript.path,
    settings: settingsFrom({}, () => {}),
    log: (message) => logged.push(message),
    logged,
  };
}

export async function restored(thread, snapshot) {
  const chunks = [];
  for await (const chunk of restoredBytes(thread, snapshot)) chunks.push(chunk);
  return Buffer.concat(chunks);
}

/** The thread's own transcript in every backup version, oldest first, as text. */
export async function backupsOf(sandbox, transcript) {
  const thread = threadOf(sandbox, transcript);
  const versions = await readVersions(thread);
  return Promise.all(versions.map(async ({ files }) => String(await restored(thread, files[0]))));
}

export function filesUnder(folder) {
  const paths = existsSync(folder) ? readdirSync(folder, { recursive: true }).map((name) => join(folder, name)) : [];
  return paths.filter((path) => statSync(path).isFile());
}

/** A walk's events, each with its line, and where it ended. `onEvent` may change the file meanwhile. */
export function eventsOf({ host, path }, { from, onEvent = () => {} } = {}) {
  let [events, resumed] = [[], false];
  const begin = (goesOn) => {
    [events, resumed] = [[], goesOn];
    return (event, { line }) => {
      events.push({ ...event, line });
      onEvent(event);
    };
  };
  const progress = walkThread({ host, path, readers, from, begin });
  const prompts = events.filter(({ kind }) => kind === "user").map(({ text }) => text);
  return { events, prompts, progress, resumed };
}

/** Bytes in the Zstandard format, as blocks that are stored without compression. */
export function asZstd(bytes) {
  const parts = [Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x38])];
  for (let start = 0; start < bytes.length; start += 100_000) {
    const block = bytes.subarray(start, start + 100_000);
    const header = Buffer.alloc(3);
    header.writeUIntLE(block.length * 8 + Number(start + block.length === bytes.length), 0, 3);
    parts.push(header, block);
  }
  return Buffer.concat(parts);
}
