import { describe, expect, test } from "vitest";
import { afterCommands } from "../support/commands.mjs";
import { REFUSAL, startAgent } from "../support/jobs.mjs";
import { read, sandboxes } from "../support/reading.mjs";
import { HOSTS } from "../support/sandbox.mjs";

const open = sandboxes();

describe.each(HOSTS)("on %s", (host) => {
  const after = (...runs) => afterCommands(open().transcript(host), runs);
  const TARGETS = ["build", "build:0.1", "build:1", "builder"];

  test.each([
    ["tmux kill-session -t build", ["builder"]],
    ["tmux kill-session -t=build:1", ["builder"]],
    ["tmux rename-session -t build other", ["builder"]],
    ["tmux kill-window -t build:0", ["build", "build:1", "builder"]],
    ["tmux kill-pane -t build:0.1", ["build", "build:1", "builder"]],
    ["tmux kill-session -a -t builder", ["builder"]],
    ["tmux kill-server", []],
    ['for s in a b; do tmux kill-session -t "$s"; done', []],
    ["tmux split-window 'pytest -s a.py'; tmux has-session -t a; tmux send-keys -t $PANE ls", TARGETS],
  ])("`%s` leaves the tmux targets %j", (line, left) => {
    const named = TARGETS.map((target) => [`tmux send-keys -t ${target} ls Enter`]);
    expect(after(...named, [line]).ledger.panes.map(({ text }) => text)).toEqual(left);
  });

  test("a tmux target that was not found is not listed", () => {
    expect(after(["tmux new -ds a"]).facts("Worker Topology")).toEqual(["tmux target `a`"]);
    expect(after(["tmux new -ds a"], ["tmux send-keys -t a ls", "can't find pane: a", 1]).ledger.panes).toEqual([]);
  });

  test.each([
    ["git switch -c fix", "Switched to a new branch 'fix'", "fix"],
    ["git commit -m x", "[fix 7d5db0d] x", "fix"],
    ["git checkout a && git checkout -", "Switched to branch 'a'\nSwitched to branch 'b'", "b"],
    ["git checkout v1.0", "Note: switching to 'v1.0'.", undefined],
    ["cd ../other && git commit -m x", "[fix 7d5db0d] x", "main"],
    ["git -C sub switch fix", "Switched to branch 'fix'", "main"],
    ["cat log", "Switched to branch 'fix'", "main"],
  ])("after `%s` prints %j the branch is %s", (line, output, branch) => {
    const { facts } = after(["git switch main", "Already on 'main'"], [line, output]);
    expect(
      facts("Editing Files")
        .join("\n")
        .match(/^Git branch.*: (.*)/)?.[1],
    ).toBe(branch);
  });

  test("a pull request that existed already was not opened", () => {
    const output = 'a pull request for branch "a" into branch "main" already exists:\nhttps://example.com/o/r/pull/7';
    expect(after(["gh pr create --fill", output, 1]).ledger.artifacts).toEqual([]);
  });

  test("without git, the files say that a subagent's changes are not among them", () => {
    const transcript = startAgent(open().transcript(host).user("Go."), "a1", "Write it");
    expect(read(transcript).facts("Editing Files")).toEqual(["Any files that subagents changed are not listed."]);
  });
});

test("Claude Code's `HEAD` outside a repository is no branch", () => {
  const on = (gitBranch) =>
    open()
      .transcript("claude")
      .chain({ type: "user", gitBranch, message: { content: "Go." } });
  expect(read(on("main")).facts("Editing Files")).toEqual(["Git branch when last recorded: main"]);
  expect(read(on("HEAD")).facts("Editing Files")).toEqual([]);
});

describe("a refusal", () => {
  const refused = (name, input) => open().transcript("claude").user("Go.").tool(name, input, REFUSAL, { error: true });
  const askAgain = (transcript) => transcript.endTurn().user("Now do it.");
  const constraints = (transcript) => read(transcript).facts("Constraints and Blockers");

  test("goes once the user has spoken again and the call has run", () => {
    expect(
      constraints(askAgain(refused("Bash", { command: "git push" })).shell("git status && git push 2>&1")),
    ).toEqual([]);
    expect(constraints(askAgain(refused("Edit", { file_path: "/a.ts" })).edit("/a.ts"))).toEqual([]);
  });

  test.each(["exec command rejected by user", 'exec_command failed: Rejected("rejected by user")'])(
    "goes on Codex too, where it reads %j",
    (output) => {
      const transcript = open().transcript("codex").user("Go.").tool("exec_command", { cmd: "git push" }, output);
      expect(constraints(transcript)).toEqual(["The user refused `exec_command git push`"]);
      expect(constraints(askAgain(transcript).shell("git push"))).toEqual([]);
    },
  );

  test("says that the call ran, if no request came in between", () => {
    expect(constraints(refused("Bash", { command: "git push" }).shell("git push"))).toEqual([
      "The user refused `Bash git push`; such a call ran later [L5]",
    ]);
  });

  test.each([
    ["git push --force", "git push"],
    ["git commit -m x && git push", "git commit -m x"],
    ["echo x > a.txt", "echo x"],
    ["sed -i s/a/b/ a.ts && npm test", "npm test"],
    ["python3 - <<EOF\na\nEOF", "python3 - <<EOF\nb\nEOF"],
  ])("of %j stands after %j", (command, later) => {
    expect(constraints(askAgain(refused("Bash", { command })).shell(later))).toEqual([expect.stringMatching(/`$/)]);
  });
});
