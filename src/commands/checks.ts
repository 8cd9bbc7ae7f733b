import { accessSync, constants, existsSync, statSync } from "node:fs";
import type { Finding } from "../hosts/host.ts";
import { SETTING_NAMES, settingsFrom } from "../settings.ts";
import type { Home } from "../store/home.ts";
import { logPath, readLog } from "../store/log.ts";
import { storedThreads } from "../store/retention.ts";
import { type Attempt, readAttempts, readSeen } from "../store/status.ts";
import { messageOf } from "../text/errors.ts";
import { count } from "../text/shorten.ts";
import { configuredBackends } from "../thread/backends.ts";
import { VERSION } from "../version.ts";
import { age, size } from "./output.ts";

const RECENT_MS = 7 * 24 * 60 * 60 * 1000;
const SHOWN_FAILURES = 5;

export function checkNode(): Finding {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  const text = `compact-plus ${VERSION} on Node ${process.versions.node}.`;
  return major > 20 || (major === 20 && minor >= 19)
    ? { level: "ok", text }
    : { level: "problem", text, fix: "Put Node 20.19 or later on the host's PATH." };
}

export function checkStore(home: Home): Finding {
  const { root } = home;
  const fix = "Make it a folder that you can write to, or set COMPACT_PLUS_HOME to one.";
  try {
    const stats = statSync(root, { throwIfNoEntry: false });
    if (!stats) return { level: "ok", text: `The store ${root} will be made when it is first needed.` };
    if (!stats.isDirectory()) return { level: "problem", text: `The store ${root} is not a folder.`, fix };
    accessSync(root, constants.R_OK | constants.W_OK);
    return { level: "ok", text: `The store ${root} holds ${count(storedThreads(home).length, "thread")}.` };
  } catch (error) {
    return { level: "problem", text: `The store cannot be used: ${messageOf(error)}.`, fix };
  }
}

export function checkSettings(home: Home): Finding[] {
  const seen = readSeen(home);
  if (!seen)
    return [
      { level: "note", text: "No compaction has been seen yet.", fix: "Run /compact in a session, then look again." },
    ];
  const given = Object.entries(seen.settings).map(([name, value]) => `${name}=${value}`);
  const findings: Finding[] = [
    {
      level: "ok",
      text: `The hooks (${seen.version}, ${age(seen.at)} ago) saw ${given.join(", ") || "the default settings"}.`,
    },
  ];
  const settings = settingsFrom(seen.settings, (variable) =>
    findings.push({
      level: "problem",
      text: `${variable} has a bad value, so its default is used.`,
      fix: "Correct it; docs/settings.md gives its range.",
    }),
  );
  for (const name of SETTING_NAMES) settings(name);
  return findings;
}

export function describeAttempt({ backend, at, ms, inputBytes, failure }: Attempt, covered = false): Finding {
  const call = `${age(at)} ago, in ${(ms / 1000).toFixed(1)} s, from ${size(inputBytes)} of input`;
  if (!failure) return { level: "ok", text: `The backend ${backend} wrote notes ${call}.` };
  return {
    level: covered ? "note" : "problem",
    text: `The backend ${backend} failed ${call}: ${failure.reason}.`,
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
  const newest = failures.slice(-SHOWN_FAILURES).map((line) => `\n${line}`);
  const fix = `docs/troubleshooting.md explains each message. The whole log is ${logPath(root)}`;
  return [{ level: "note", text: `${count(failures.length, "failure")} in the last 7 days:${newest.join("")}`, fix }];
}
