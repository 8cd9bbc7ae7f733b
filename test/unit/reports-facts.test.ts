// Faults that people reported against the hosts and similar plugins: facts that were not so.
import { describe, expect, test } from "vitest";
import {
  agreePlan,
  endAgent,
  endShell,
  missEdit,
  REFUSAL,
  setTasks,
  startAgent,
  startShell,
} from "../support/jobs.mjs";
import { openSandbox } from "../support/notes.mjs";
import { HOSTS } from "../support/sandbox.mjs";
import { section } from "../support/sections.mjs";

/** The sections of the state after a session in which `act` happened. */
async function stateAfter(host, act) {
  const sandbox = openSandbox();
  const session = sandbox.transcript(host).user("Add a cache.");
  act(session);
  const { state } = await sandbox.compact(session);
  return (heading) => section(state, heading);
}

describe.each(HOSTS)("on %s", (host) => {
  const moveOn = (session) => session.endTurn().turn("Fix the login.").turn("And the logout.").user("Now the docs.");

  test.each([
    ["was carried out", (session) => moveOn(agreePlan(session, "Cache").edit("/a.ts"))],
    ["has all its tasks done", (session) => setTasks(agreePlan(session, "Cache"), { Write: "completed" })],
    ["was followed by other tasks", (session) => setTasks(moveOn(agreePlan(session, "Cache")), { Docs: "pending" })],
    [
      "was rejected",
      (session) =>
        host === "claude"
          ? session.tool("ExitPlanMode", { plan: "# Cache" }, REFUSAL, { error: true })
          : moveOn(session.completed({ type: "Plan", text: "# Cache" }).endTurn().user("No, drop that plan.")),
    ],
  ])("a plan that %s is not offered as active", async (_, act) => {
    expect((await stateAfter(host, act))("Active Plan")).toContain('Earlier plan, not active: "Cache"');
  });

  test("running and ended workers are both listed, with id and true status", async () => {
    const state = await stateAfter(host, (session) => {
      startAgent(startAgent(session, "a1", "Review"), "a2", "Research");
      startShell(startShell(session, "71", "npm run dev"), "72", "./import.sh");
      endShell(endAgent(session.endTurn(), "a2", "Nothing found."), "72", "./import.sh", 3);
    });
    for (const entry of ["Subagent a1, RUNNING", "Subagent a2, finished", "shell 71, RUNNING", "shell 72, failed"])
      expect(state("Worker Topology")).toContain(entry);
  });

  test("a test that fails and then passes is not unresolved", async () => {
    const state = await stateAfter(host, (session) => {
      session.shell("npm test", "1 failed", 1).shell("npm test 2>&1");
      session.shell("pytest -x tests/a.py | tail", "1 failed in 0.1s").shell("pytest");
      session.shell("cargo build && cargo test", "1 failed", 101).shell("cargo test");
      session.shell("make lint", "a.c:1:1: error: unused x", 2);
    });
    expect(state("Failed Attempts").match(/.*no passing rerun.*/g)).toEqual([expect.stringContaining("`make lint`")]);
    expect(state("Recovery Notes").match(/`.*` FAILED/g)).toEqual(["`make lint` FAILED"]);
  });

  test("a search or a comparison that exits 1 is not a failed attempt", async () => {
    const state = await stateAfter(host, (session) => {
      for (const line of ["grep -rn x .", "cd src && rg x", "git diff --quiet", "cat a | grep x"])
        session.shell(line, "", 1);
    });
    expect(state("Failed Attempts")).toContain("None here.");
  });

  test("a command behind a pipe, or only quoted, is not listed as passed", async () => {
    const state = await stateAfter(host, (session) => {
      session.shell("npm test 2>&1 | tail -3", "Tests  2 failed | 1 passed").shell("pytest | tail -1", "…");
      session.shell('gh pr create --body "Checked with:\ncargo test && make lint"').shell("go vet ./... || true");
    });
    expect(state("Recovery Notes")).toContain("`npm test` FAILED");
    expect(state("Recovery Notes")).toContain("`pytest` exit status not shown");
    expect(state("Recovery Notes")).not.toContain("` passed");
  });

  test("an edit that the tool or the user refused is not an edited file", async () => {
    const state = await stateAfter(host, (session) => {
      missEdit(session.edit("/made.ts"), "/missed.ts");
      if (host === "claude") session.tool("Write", { file_path: "/declined.ts" }, REFUSAL, { error: true });
      else session.completed({ type: "FileChange", status: "declined", changes: { "/declined.ts": { type: "add" } } });
    });
    expect(state("Editing Files").match(/\w+\.ts/g)).toEqual(["made.ts"]);
  });

  test("paths and variables in a prompt are not skills", async () => {
    const state = await stateAfter(host, (session) =>
      session.turn("/etc/hosts is wrong").turn("$PATH lacks /usr/bin").turn("Look in /etc and echo $HOME"),
    );
    expect(state("Skills Invoked")).toContain("Not verified");
  });
});
