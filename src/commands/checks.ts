import { accessSync, constants, existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import type { Finding } from "../hosts/host.ts";
import type { Attempt } from "../notes/attempt.ts";
import { badVariables } from "../settings.ts";
import type { Home } from "../store/home.ts";
import { logPath, readLog } from "../store/log.ts";
import { storedThreads } from "../store/retention.ts";
import { readAttempts, readSeen, type Seen } from "../store/status.ts";
import { messageOf } from "../text/errors.ts";
import { count } from "../text/shorten.ts";
import { configuredBackends } from "../thread/backends.ts";
import { VERSION } from "../version.ts";
import { ago, size } from "./output.ts";
import { callerIds } from "./sessions.ts";

const RECENT_MS = 7 * 24 * 60 * 60 * 1000;
const SHOWN_FAILURES = 5;

export function checkNode(): Finding {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  const text = `compact-plus ${VERSION} on Node ${process.versions.node}.`;
  return major > 20 || (major === 20 && minor >= 19)
    ? { level: "ok", text }
    : { level: "problem", text, fix: "Put Node 20.19, or 22.3 or later, on the host's PATH." };
}

const nearestExisting = (path: string): string => (existsSync(path) ? path : nearestExisting(dirname(path)));

export function checkStore(home: Home): Finding {
  const { root } = home;
  const fix = "Make it a folder that you can write to, or set COMPACT_PLUS_HOME to one.";
  try {
    const nearest = nearestExisting(root);
    if (!statSync(nearest).isDirectory())
      return { level: "problem", text: `The store cannot be used: ${nearest} is not a folder.`, fix };
    // An agent's sandbox forbids writing here, but the hooks run outside it.
    accessSync(nearest, callerIds().length > 0 ? constants.R_OK : constants.R_OK | constants.W_OK);
    if (nearest !== root) return { level: "ok", text: `The store ${root} will be made when it is first needed.` };
    return { level: "ok", text: `The store ${root} holds ${count(storedThreads(home).length, "thread")}.` };
  } catch (error) {
    return { level: "problem", text: `The store cannot be used: ${messageOf(error)}.`, fix };
  }
}

function describeSeen(seen: Seen | undefined): Finding {
  if (!seen) return { level: "ok", text: "No compaction has been seen yet." };
  const given = Object.entries(seen.settings).map(([name, value]) => `${name}=${value || '""'}`);
  return {
    level: "ok",
    text: `The hooks (${seen.version}, ${ago(seen.at)}) saw ${given.join(", ") || "the default settings"}.`,
  };
}

export function checkSettings(home: Home): Finding[] {
  const seen = readSeen(home);
  // A value that is set now counts over the one that the hooks saw, since it may be the correction.
  const uncorrected = seen?.bad.filter((variable) => home.env[variable] === undefined) ?? [];
  const bad = [...uncorrected, ...badVariables(home.env)].map(
    (variable): Finding => ({
      level: "problem",
      text: `${variable} has a bad value, so its default is used.`,
      fix: "Correct it and restart the host. The repository's docs/settings.md gives its range.",
    }),
  );
  return [describeSeen(seen), ...bad];
}

export function describeAttempt({ backend, at, ms, inputBytes, failure }: Attempt, covered = false): Finding {
  const call = `${ago(at)}, ${(ms / 1000).toFixed(1)} s, ${size(inputBytes)} of input`;
  if (!failure) return { level: "ok", text: `The backend ${backend} wrote notes (${call}).` };
  return {
    level: covered ? "note" : "problem",
    text: `The backend ${backend} failed: ${failure.reason} (${call}).`,
    fix: failure.fix,
  };
}

export function checkBackend(home: Home): Finding[] {
  const backends = configuredBackends(home);
  const attempts = readAttempts(home);
  if (backends.length === 0) return [{ level: "ok", text: "Notes are turned off, so no model is called." }];
  if (attempts.length === 0)
    return [{ level: "ok", text: `No backend has been called yet. It will be ${backends.join(", then ")}.` }];
  return attempts.map((attempt) =>
    describeAttempt(
      attempt,
      attempts.some(({ failure }) => !failure),
    ),
  );
}

export function checkLog({ root }: Home): Finding[] {
  if (!existsSync(logPath(root))) return [];
  const failures = readLog(root).filter(
    (line) => Date.now() - Date.parse(line.slice(0, 24)) < RECENT_MS && !line.startsWith("debug:", 25),
  );
  if (failures.length === 0) return [];
  // A failure that recurs is shown once, at its last time.
  const distinct = new Map(failures.map((line) => [line.slice(25), line]));
  const newest = [...distinct.values()]
    .sort()
    .slice(-SHOWN_FAILURES)
    .map((line) => `\n${line}`);
  const fix = `The whole log is ${logPath(root)}; the repository's docs/troubleshooting.md explains its messages.`;
  return [{ level: "note", text: `${count(failures.length, "failure")} in the last 7 days:${newest.join("")}`, fix }];
}
