// Command lines that consult the plugin and do other work as well.
import { describe, expect, test } from "vitest";
import { afterCommands } from "../support/commands.mjs";
import { read, sandboxes } from "../support/reading.mjs";
import { HOSTS } from "../support/sandbox.mjs";

const open = sandboxes();
const HISTORY = "/home/me/s/compact-plus/history.md";
const GREP = `grep -i redis ${HISTORY}`;
const RECALL = 'node "/my plugins/compact-plus.mjs" recall redis';
const OLD = "[L7] agent: redis gave error: refused, 3 failed";

describe.each(HOSTS)("on %s", (host) => {
  const after = (...runs) => afterCommands(open().transcript(host), runs);

  test("a check that fails after a search of the history has its own cause", () => {
    const { facts } = after([`${GREP}; npm test`, `${OLD}\nFAILED test_cache\n1 failed`, 1]);
    expect(facts("Failed Attempts")).toEqual([
      "`npm test` failed with exit 1, output «FAILED test_cache»; no passing rerun seen",
    ]);
  });

  test.each([
    RECALL,
    "cat /s/compact-plus/state.md",
    `grep -o 'error.*' ${HISTORY}`,
    `${GREP} | cut -d: -f2-`,
    `f=${HISTORY}; cut -c9- $f`,
    `python3 <<EOF\nprint(open("${HISTORY}").read()[9:])\nEOF\ntrue`,
  ])("what `%s` printed is no cause, but the failure after it is kept", (step) => {
    const { ledger, checks } = after([`${step}; npm test`, "error: refused\n1 failed", 1]);
    expect(ledger.failures).toMatchObject([{ what: "npm test", cause: "" }]);
    expect(checks).toEqual({ "npm test": "failed" });
  });

  test.each([GREP, RECALL])("what `%s` printed neither fails a check nor clears one", (step) => {
    const line = `${step}; tsc | tail`;
    expect(after([line, OLD]).failures).toEqual([]);
    expect(after(["tsc", "error TS1", 2], [line, "[L9] agent: 12 passed"]).failures).toEqual(["untold"]);
  });

  test("a rerun that passes counts, and our command is not listed", () => {
    const { ledger, failures } = after(["npm test", "1 failed", 1], [`${RECALL} && npm test`, OLD]);
    expect(failures).toEqual(["passed"]);
    expect(ledger.runs).toMatchObject([{ command: "npm test" }]);
  });

  test("a check is not blamed when our command may have stopped the line", () => {
    const { checks, failures } = after([`${RECALL} && npm test`, "no session was found", 1]);
    expect({ checks, failures }).toEqual({ checks: {}, failures: ["open"] });
  });

  test("a commit whose message names us is listed", () => {
    const { facts } = after(['git commit -m "Explain compact-plus recall"', "[main 1234567] Explain"]);
    expect(facts("Editing Files")).toContainEqual(expect.stringMatching(/^commit 1234567 .*«Explain»$/));
  });

  test.each([`cd /s && ${RECALL} | head`, `${GREP}; ls x`, "npx compact-plus doctor"])(
    "`%s` leaves nothing",
    (line) => {
      expect(after([line, OLD, 2]).ledger).toMatchObject({ failures: [], runs: [] });
    },
  );

  test("work in the same line as our command ends an aside", () => {
    const skill = host === "codex" ? "$compact-plus:recall" : "<command-name>/compact-plus:recall</command-name>";
    const isAside = (line) => read(open().transcript(host).turn("Go.").user(skill).shell(line)).ledger.turn.aside;
    expect([RECALL, `${RECALL}; npm test`].map(isAside)).toEqual([true, false]);
  });
});

test("a line that a hook stopped is a failure, though it also searches the history", () => {
  const transcript = open().transcript("claude").user("Go.");
  transcript.tool("Bash", { command: `${GREP}; git push` }, "PreToolUse:Bash hook denied this", { error: true });
  expect(read(transcript).ledger.failures).toMatchObject([{ cause: "PreToolUse:Bash hook denied this" }]);
});
