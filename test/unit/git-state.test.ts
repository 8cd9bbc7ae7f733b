import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, it, vi } from "vitest";
import { readGitState } from "../../src/thread/git.ts";
import { scratch } from "../support/faults.mjs";

afterEach(() => vi.unstubAllEnvs());

/** A repository in which `git status` must look into a file and would rewrite the index. `trap` leaves a trace if run. */
function repository() {
  const { project, root, env } = scratch();
  vi.stubEnv("HOME", root);
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@t", ...args], {
      cwd: project,
      env,
      encoding: "utf8",
    });
  git("init", "-q", "-b", "topic");
  for (const name of ["same.txt", "my file.txt"]) writeFileSync(join(project, name), "one\n");
  git("add", ".");
  git("commit", "-qm", "first");
  utimesSync(join(project, "same.txt"), 1, 1);
  const trap = `#!/bin/sh\ntouch "${root}/ran"\ncat\n`;
  writeFileSync(join(project, ".git/trap"), trap, { mode: 0o755 });
  const add = (name, text) => appendFileSync(join(project, ".git", name), Buffer.from(text, "latin1"));
  return { project, root, git, add, trap, ran: () => existsSync(join(root, "ran")) };
}

it("gives the branch, HEAD and dirty files, and leaves the index and its lock alone", () => {
  const { project, git, add } = repository();
  for (const name of ["my file.txt", "新しい.txt"]) writeFileSync(join(project, name), "changed\n");
  const index = readFileSync(join(project, ".git/index"));
  const state = {
    folder: project,
    branch: "topic",
    head: git("rev-parse", "HEAD").slice(0, 9),
    dirty: ["my file.txt", "新しい.txt"],
  };
  expect(readGitState(project)).toEqual(state);
  expect(readFileSync(join(project, ".git/index"))).toEqual(index);
  add("index.lock", "");
  expect(readGitState(project)).toEqual(state);
});

function filter({ add }, name, file = "config") {
  add(file, `[filter "${name}"]\nclean = .git/trap\nrequired = true\n`);
  add("info/attributes", `* filter=${name}\n`);
}

const TRAPS = {
  "a file system monitor": ({ add }) => add("config", "[core]\nfsmonitor = .git/trap </dev/null\n"),
  "a hook": ({ project, trap }) => writeFileSync(join(project, ".git/hooks/post-index-change"), trap, { mode: 0o755 }),
  "a filter": (repo) => filter(repo, "x"),
  "a filter with an odd name": (repo) => filter(repo, "A.b=c"),
  "a filter whose name is not UTF-8": (repo) => filter(repo, "\xff"),
  "a filter in an included file": (repo) => {
    repo.add("config", "[include]\npath = more\n");
    filter(repo, "x", "more");
  },
};

it.each(Object.keys(TRAPS))("does not run %s that the repository configures", (kind) => {
  const repo = repository();
  TRAPS[kind](repo);
  expect(readGitState(repo.project)?.branch).toBe(kind.includes("UTF-8") ? undefined : "topic");
  expect(repo.ran()).toBe(false);
  repo.git("status");
  expect(repo.ran()).toBe(true);
});

it("goes without the state where git ignores configuration from the environment", () => {
  const repo = repository();
  filter(repo, "x");
  const real = execFileSync("which", ["git"], { encoding: "utf8" }).trim();
  writeFileSync(join(repo.root, "git"), `#!/bin/sh\nunset GIT_CONFIG_COUNT\nexec "${real}" "$@"\n`, { mode: 0o755 });
  vi.stubEnv("PATH", `${repo.root}:${process.env.PATH}`);
  expect(readGitState(repo.project)).toBeUndefined();
  expect(repo.ran()).toBe(false);
});
