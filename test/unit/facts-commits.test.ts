import { describe, expect, test } from "vitest";
import { afterCommands } from "../support/commands.mjs";
import { read, sandboxes } from "../support/reading.mjs";
import { HOSTS } from "../support/sandbox.mjs";

const open = sandboxes();
const receipt = (name, branch = "main") => `[${branch} ${name.repeat(7)}] ${name}`;
const commit = (name) => [`git commit -m ${name}`, receipt(name)];

describe.each(HOSTS)("on %s", (host) => {
  const after = (...runs) => afterCommands(open().transcript(host), runs);

  test.each([
    ["a, c", ["git commit --amend --no-edit", receipt("c")]],
    ["a, c", ["git commit --amend --no-edit && git push", `${receipt("c")}\nerror: failed to push`, 1]],
    ["a", ["git commit -q --amend --no-edit"]],
    ["a, b", ["git commit --amend --no-edit", "hook failed", 1]],
    ["a, b", ["git commit --amend --no-edit | tail -1", "hook failed"]],
    ["a, b, c", ['git commit -m "Explain --amend here"', receipt("c")]],
    ["a, b, d", ["git commit -qm c"], ["git commit --amend", receipt("d")]],
    ["a, b, c", ["git switch -c fix && git commit --amend", receipt("c", "fix")]],
    ["a, b, c, d", ["git commit -m c x && git commit -m d y", `${receipt("c")}\n${receipt("d")}`]],
    ["a", ["git reset --soft HEAD^"]],
    ["a", ["git reset --hard aaaaaaa"]],
    ["c", ["git reset HEAD~2 && git commit -am c", receipt("c")]],
    ["a, b", ["git reset --hard"], ["git reset HEAD x.ts"], ["git reset HEAD~1 -- x.ts"], ["git reset x.ts"]],
    ["a, b", ["git reset --hard HEAD~1", "fatal: index.lock exists", 128]],
    ["a, b", ["git -C ../other reset --hard HEAD~1"], ["git switch old && git reset --hard HEAD~1"]],
    ["a, b", ["git switch old", "Switched to branch 'old'"], ["git reset --hard HEAD~1"]],
    ["a (branch reset since), b (branch reset since)", ["git reset --hard origin/main"]],
    [
      "a (branch rebased since), b (branch rebased since)",
      ["git pull --rebase", "Successfully rebased and updated refs/heads/main."],
    ],
  ])("two commits are listed as %j after %j", (listed, ...runs) => {
    const commits = after(commit("a"), commit("b"), ...runs)
      .facts("Editing Files")
      .flatMap((fact) => /^commit .*«(\w)»(.*)/.exec(fact)?.slice(1).join("") ?? []);
    expect(commits.reverse().join(", ")).toBe(listed);
  });

  test.each([
    ["restored by git", "git checkout -- src/a.ts"],
    ["restored by git", "cd src && git restore a.ts b.ts"],
    ["restored by git", "git checkout ."],
    ["restored by git", "git reset --hard"],
    ["edited", "git restore --staged src/a.ts"],
    ["edited", "git restore src/a.ts --staged"],
    ["edited", "git checkout main -- src/a.ts"],
    ["edited", "git -C ../other checkout -- ."],
    ["edited", "git commit -qam a && git checkout -- ."],
    ["edited", "cp src/a.ts a.bak && git restore src/a.ts && cp a.bak src/a.ts"],
  ])("an edited file is %s after `%s`", (change, line) => {
    const transcript = open().transcript(host).user("Go.");
    expect(read(transcript.edit(`${transcript.cwd}/src/a.ts`).shell(line)).ledger.files).toMatchObject([{ change }]);
  });
});
