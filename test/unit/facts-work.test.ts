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

  test("a check in the background has no result until it ends, and then resolves its failure", () => {
    const transcript = startShell(start().shell("cargo test", "1 failed", 101), "71", "cargo test");
    expect(read(transcript).facts("Failed Attempts").join()).toContain("no passing rerun seen");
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
