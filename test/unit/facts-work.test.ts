import { describe, expect, test } from "vitest";
import { agreePlan, endShell, setTasks, startShell } from "../support/jobs.mjs";
import { read, sandboxes } from "../support/reading.mjs";
import { HOSTS } from "../support/sandbox.mjs";

const open = sandboxes();

describe.each(HOSTS)("on %s", (host) => {
  const start = () => open().transcript(host).user("Add a cache.");
  const plan = (transcript) => read(transcript).facts("Active Plan").join();
  const chat = (transcript, turns) => {
    for (let turn = 0; turn < turns; turn++) transcript.turn(`Question ${turn}?`);
    return transcript;
  };

  test("a plan is active through the turn that works on it, and not after", () => {
    const transcript = agreePlan(start(), "Cache").endTurn().user("Go ahead.").edit("/a.ts");
    expect(plan(transcript)).toMatch(/^Plan "Cache"/);
    expect(plan(transcript.agent("Done.").endTurn())).toMatch(/^Earlier plan, not active/);
  });

  test("a plan stays active while its own tasks are open, but not for ever", () => {
    const transcript = setTasks(agreePlan(start(), "Cache"), { Write: "in_progress", Test: "pending" }).edit("/a.ts");
    setTasks(chat(transcript, 4), { Write: "completed", Test: "in_progress" });
    expect(plan(transcript)).toMatch(/^Plan "Cache"/);
    expect(plan(chat(transcript, 6))).toMatch(/^Earlier plan.*1 task left open/);
    expect(plan(setTasks(transcript, { Write: "completed", Test: "completed" }))).toContain("carried out: all");
  });

  test("later, unrelated tasks and edits do not revive a plan", () => {
    for (const carriedOut of [true, false]) {
      const transcript = agreePlan(start(), "Cache");
      if (carriedOut) transcript.edit("/a.ts");
      setTasks(chat(transcript, 3).user("Fix the login."), { Login: "in_progress" }).edit("/login.ts");
      expect(plan(transcript)).toMatch(/^Earlier plan, not active/);
    }
  });

  test("open tasks that the work has passed by carry a caution, until the list is updated", () => {
    const transcript = setTasks(start(), { Write: "in_progress" });
    const cautioned = () => read(transcript).facts("TaskList Summary").join().includes("open tasks may be done");
    expect(cautioned()).toBe(false);
    for (const name of "abc") transcript.shell(`git commit -m ${name}`, `[main ${name.repeat(7)}] ${name}`);
    expect(cautioned()).toBe(true);
    setTasks(transcript, { Write: "completed", Test: "pending" });
    expect(cautioned()).toBe(false);
  });

  test("a check in the background has no result until it ends, and then resolves its failure", () => {
    const transcript = startShell(start().shell("cargo test", "1 failed", 101), "71", "cargo test");
    expect(read(transcript).facts("Failed Attempts").join()).toMatch(/no passing rerun seen|exit status not shown/);
    const { facts } = read(endShell(transcript, "71", "cargo test", 0));
    expect(facts("Failed Attempts").join()).toContain("resolved: a rerun passed");
    expect(facts("Recovery Notes")).toEqual(["`cargo test` passed"]);
  });

  test("of a command that was started twice only the newer job is listed", () => {
    const transcript = endShell(startShell(start(), "71", "make"), "71", "make", 2);
    expect(read(transcript).facts("Worker Topology")).toEqual(["Background shell 71, failed: `make`"]);
    startShell(transcript, "72", "make");
    expect(read(transcript).ledger.workers).toMatchObject([{ id: "72", status: "running" }]);
  });
});

describe("Claude Code", () => {
  const start = () => open().transcript("claude").user("Go.");

  test("a job that was killed is stopped, and has not failed", () => {
    const { ledger } = read(endShell(startShell(start(), "71", "npm run dev"), "71", "npm run dev", 143));
    expect(ledger).toMatchObject({ workers: [{ status: "stopped" }], failures: [] });
  });

  test("a command that the user interrupted has not failed", () => {
    expect(read(start().shell("npm test", "[Request interrupted by user]", 137)).ledger.failures).toEqual([]);
  });

  test.each([
    ["Skill", "<tool_use_error>InputValidationError: no `skill` given</tool_use_error>", true],
    ["Bash", "<tool_use_error>Blocked: sleep 30 followed by: ls</tool_use_error>", true],
    ["Bash", "PreToolUse:Bash hook denied this", false],
  ])("a call of %s that was turned away with %j is a slip: %s", (name, output, minor) => {
    const transcript = start().tool(name, { command: "sleep 30; ls" }, output, { error: true });
    expect(read(transcript).ledger.failures).toMatchObject([{ minor }]);
  });

  test("a browser's tool that failed is a slip, of which a call on another element says nothing", () => {
    const transcript = start().tool("mcp__browser__click", { ref: "e1" }, "Timeout", { error: true });
    const { ledger } = read(transcript.tool("mcp__browser__click", { ref: "e2" }, "Clicked"));
    expect(ledger.failures).toMatchObject([{ minor: true, rerun: undefined }]);
  });

  test("a monitor runs on after an event, but not after its time is up", () => {
    const transcript = start().tool("Monitor", { command: "tail -f log" }, "", { toolUseResult: { taskId: "m" } });
    const after = (event) => {
      const content = `<task-notification>\n<task-id>m</task-id>\n<event>${event}</event>\n</task-notification>`;
      return read(transcript.write({ type: "queue-operation", operation: "enqueue", content })).ledger.workers[0]
        .status;
    };
    expect([after("ready"), after("[Monitor timed out]")]).toEqual(["running", "stopped"]);
  });
});
