import { spawnSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { devNull } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import type { GitState } from "../briefing/input.ts";
import { cleanData } from "../text/clean.ts";

const TIMEOUT_MS = 1500;
/** Ways in which a repository's own configuration makes `git status` run a program. Filters are turned off by name. */
const DISARMED = [
  ["core.fsmonitor", "false"],
  ["core.hooksPath", devNull],
];
/** Git before 2.31 ignores configuration from the environment. It shows by not listing this key. */
const PROBE = "compactplus.disarmed";
const FILTER_OFF = { clean: "", smudge: "", process: "", required: "false" };

/** The working tree that a folder is in. */
export function repositoryOf(folder: string): string | undefined {
  // Codex's sandbox leaves an empty `.git` folder wherever it may write, as in /tmp.
  const git = join(folder, ".git");
  if (existsSync(git) && (statSync(git).isFile() || existsSync(join(git, "HEAD")))) return folder;
  return dirname(folder) === folder ? undefined : repositoryOf(dirname(folder));
}

function git(cwd: string, args: string[], config: string[][]): string[] | undefined {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_"));
  const overrides = config.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  // No index lock, and no fetch of missing objects through a configured helper.
  const safety = {
    GIT_OPTIONAL_LOCKS: "0",
    GIT_NO_LAZY_FETCH: "1",
    GIT_ALLOW_PROTOCOL: "none",
    GIT_CONFIG_COUNT: String(config.length),
  };
  const env = { ...Object.fromEntries([...inherited, ...overrides]), ...safety };
  // Started from our own folder, so that a `git` in the project cannot be taken for the real one.
  const options = {
    cwd: dirname(process.execPath),
    env,
    encoding: "utf8",
    timeout: TIMEOUT_MS,
    maxBuffer: 16 << 20,
    windowsHide: true,
  } as const;
  const { status, stdout } = spawnSync("git", ["-C", cwd, ...args], options);
  return status === 0 ? stdout.split("\0").filter(Boolean) : undefined;
}

/** Undefined outside a repository, without git, if git is slow, or if it cannot be kept from running programs. */
export function readGitState(cwd: string): GitState | undefined {
  const folder = isAbsolute(cwd) && existsSync(cwd) ? repositoryOf(cwd) : undefined;
  const keys = folder && git(folder, ["config", "--list", "--name-only", "-z"], [[PROBE, "true"]]);
  if (!folder || !keys || keys.at(-1) !== PROBE) return undefined;
  const filters = new Set(keys.flatMap((key) => /^filter\.[\s\S]*\./.exec(key) ?? []));
  // A name that is not UTF-8 cannot be handed back to git.
  if ([...filters].some((filter) => filter.includes("\ufffd"))) return undefined;
  const off = [...filters].flatMap((filter) => Object.entries(FILTER_OFF).map(([key, value]) => [filter + key, value]));
  const args = [
    "status",
    "--porcelain=v2",
    "--branch",
    "--no-ahead-behind",
    "--no-renames",
    "--ignore-submodules=all",
    "-z",
  ];
  const entries = git(folder, args, [...DISARMED, ...off]);
  if (!entries) return undefined;
  const header = (name: string): string =>
    entries.find((entry) => entry.startsWith(`# branch.${name} `))?.split(" ")[2] ?? "";
  // The path follows a fixed number of fields, which depends on the kind of entry.
  const dirty = entries
    .filter((entry) => !entry.startsWith("#"))
    .map((entry) =>
      entry
        .split(" ")
        .slice({ "1": 8, u: 10 }[entry.charAt(0)] ?? 1)
        .join(" "),
    );
  return cleanData({ folder, branch: header("head"), head: header("oid").slice(0, 9), dirty });
}
