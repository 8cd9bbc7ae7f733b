import { describe, expect, test } from "vitest";
import { causeOf } from "../../src/ledger/cause.ts";
import { emptyLedger } from "../../src/ledger/ledger.ts";
import { foldWorker } from "../../src/ledger/workers.ts";
import { afterCommands } from "../support/commands.mjs";
import { REFUSAL } from "../support/jobs.mjs";
import { read, sandboxes } from "../support/reading.mjs";
import { HOSTS } from "../support/sandbox.mjs";

const open = sandboxes();
const startClaude = () => open().transcript("claude").user("Go.");

describe.each(HOSTS)("on %s", (host) => {
  const after = (...runs) => afterCommands(open().transcript(host), runs);
  const failure = (...runs) => after(...runs).facts("Failed Attempts")[0];

  test.each([
    ['npm test >/dev/null && echo "all good"; ls', "all good\na", "passed"],
    ['npm test && ls && echo "all good" || true', "a\nall good", "passed"],
    ['npm test >/dev/null && echo "all good"; ls', "a", "unseen"],
    ['npm test | tail && echo "all good"', "all good", "unseen"],
    ['npm test && echo "all good"; echo all good', "all good", "unseen"],
    ['! npm test && echo "all good"; ls', "all good", undefined],
    ["cat list | grep new && npm test | tail; ls", "a", undefined],
  ])("`%s` with the output %j leaves its check %s", (line, output, status) => {
    expect(after([line, output]).checks["npm test"]).toBe(status);
  });

  test("a lookup that complains last takes the blame from the action before it", () => {
    const line = "git switch -c one && ls notes.md";
    expect(after([line, "ls: notes.md: No such file or directory", 1]).failures).toEqual(["minor"]);
    expect(after([line, "ls: other.md: No such file or directory", 1]).failures).toEqual(["open"]);
  });

  test("an action that shares only its options with another is no variant of it", () => {
    const taken = ["git checkout -q -b one", "fatal: it exists", 128];
    expect(failure(taken, ["git checkout -q -b two"])).toMatch(/no passing rerun seen$/);
  });

  test("a search that lets nothing through does not make a rerun look clean", () => {
    expect(after(["npm test", "1 failed", 1], ["npm test | grep ^FAIL", ""]).failures).toEqual(["untold"]);
  });

  test.each([
    ["npm test", "> app@1.0.0 lint\n> eslint .", "similar"],
    ["npm test", "> app@1.0.0 lint:css\n> stylelint .", "open"],
    ["cd web && npm test", "> web@1.0.0 lint\n> eslint .", "open"],
    ["npm run lint -- a.js", "> app@1.0.0 lint\n> eslint a.js", "open"],
  ])("`%s` with the output %j leaves a failed script %s", (line, output, status) => {
    expect(after(["npm run lint", "1 error", 1], [line, output]).failures).toEqual([status]);
  });

  test.each([
    ["It works here:\n--- PASS: TestDial (0.1s)", "named"],
    ["--- PASS: TestDialTwice (0.1s)", undefined],
    ["--- PASS: TestDial (0.1s)\n--- FAIL: TestDial (0.1s)", undefined],
  ])("a paste of %j counts as a rerun: %s", (paste, status) => {
    const transcript = open().transcript(host).user("Go.").shell("go test ./net", "--- FAIL: TestDial (0.1s)", 1);
    expect(read(transcript.user(paste)).ledger.failures[0].rerun?.status).toBe(status);
  });

  test.each([
    ["upload: API error: the name is taken", []],
    ["upload accepts at most one file", []],
    ["sent error.log", ["Ran `upload a b`"]],
  ])("an action that hid its exit status and printed %j is listed as %j", (output, listed) => {
    expect(after(["upload a b | tail", output]).facts("Recovery Notes")).toEqual(listed);
  });

  test.each([
    ["rm -f src/a.ts; report", "it broke", 1, "deleted"],
    ["rm -f src/a.ts; npm test | tail", "1 failed", 0, "deleted"],
    ["report; rm src/a.ts; report", "rm: src/a.ts: Permission denied", 1, "edited"],
    ["report && rm src/a.ts; report", "it broke", 1, "edited"],
    ["report; rm src/a.ts; report", "", 143, "edited"],
    ["rm src/a.ts; report 'a", "bash: -c: line 1: unexpected EOF", 2, "edited"],
    ["mv src lib", "", 0, "moved"],
    ["git commit -m a", " delete mode 100644 src/a.ts", 0, "removed from git"],
    ["git commit -m a", " rename {src => lib}/a.ts (90%)", 0, "moved"],
    ["git commit -m a", " rename src/a.ts => b.ts (90%)", 0, "moved"],
    ["git commit -m a", " rename src/{b.ts => a.ts} (90%)", 0, "edited"],
  ])("after `%s`, which printed %j and exited with %i, a file is %s", (line, output, exit, change) => {
    const transcript = open().transcript(host).user("Go.");
    transcript.edit(`${transcript.cwd}/src/a.ts`).shell(line, output, exit);
    expect(read(transcript).ledger.files.map((file) => file.change)).toEqual([change]);
  });
});

test("a call whose arguments a server turned down is settled by the next that it takes", () => {
  const transcript = startClaude().tool("mcp__a__find", { ids: "[1]" }, "MCP error -32602: Invalid", { error: true });
  const { facts } = read(transcript.tool("mcp__a__find", { ids: [1, 2] }, "two found"));
  expect(facts("Failed Attempts")[0]).toMatch(/; a similar command passed later/);
});

test.each([
  ["cd /c/app/src && mv a.ts b.ts", ["src\\b.ts", "src\\a.ts (moved away)"]],
  ["mv src/a.ts src/b.ts", ["src\\a.ts (moved away)"]],
  ["sed -i s/x/y/ a.ts", ["src\\a.ts"]],
])("on Windows, `%s` leaves %j", (line, listed) => {
  const transcript = Object.assign(open().transcript("claude"), { cwd: "C:\\app" }).user("Go.");
  const { facts } = read(transcript.edit("C:\\app\\src\\a.ts").shell(line));
  expect(facts("Editing Files").filter((fact) => !fact.startsWith("Git "))).toEqual(listed);
});

test("a refused commit outlasts one of other files", () => {
  const transcript = startClaude().tool("Bash", { command: "git add plan.md && git commit -m a" }, REFUSAL, {
    error: true,
  });
  transcript.user("Now mend the parser.").shell("git add a.ts && git commit -m a");
  expect(read(transcript).ledger.refusals).toHaveLength(1);
});

test("a test's log line that does not complain is not a cause", () => {
  const output = "  a_test.go:9: both were saved\nFAIL\nFAIL\tapp/a\t1.2s\n[test] ERROR task failed";
  expect(causeOf(output)).toBe("FAIL app/a 1.2s");
});

test("a subagent that is resumed for another task is marked with that task's line", () => {
  const ledger = emptyLedger();
  const finish = (label: string, line: number) =>
    foldWorker(
      ledger,
      { kind: "worker", id: "a", type: "agent", label, status: "finished" },
      { file: 0, line, seq: line },
    );
  finish("Review", 1);
  finish("Answer the review", 2);
  finish("Answer the review", 3);
  expect(ledger.workers.map(({ at }) => at.line)).toEqual([2]);
});
