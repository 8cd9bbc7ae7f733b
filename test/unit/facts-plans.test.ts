import { expect, test } from "vitest";
import { REFUSAL } from "../support/jobs.mjs";
import { read, sandboxes } from "../support/reading.mjs";

const open = sandboxes();
const plan = (transcript) => read(transcript).facts("Active Plan").join();

function declined(words = "") {
  const transcript = open().transcript("claude").user("Plan a cache.").tool("EnterPlanMode", {});
  const output = words ? `${REFUSAL} the user said:\n${words}` : REFUSAL;
  return transcript.tool("ExitPlanMode", { plan: "# Cache" }, output, { error: true });
}

test("a plan whose dialog was refused is still under review, and is told of once", () => {
  const { facts } = read(declined());
  expect(facts("Active Plan")).toEqual(['Plan "Cache" (declined when proposed, with no approval recorded)']);
  expect(facts("Constraints and Blockers")).toEqual([]);
});

test.each([
  ["Sorry, go ahead.", "approved"],
  ["Actually, implement the plan. Keep the commits small.", "approved"],
  ["その計画で進めてください", "approved"],
  ["Looks good, but use Redis.", "declined"],
  ["Go ahead and update the plan.", "declined"],
  ["Don't implement the plan.", "declined"],
  ["continue", "declined"],
  ["No, scrap that.", "rejected"],
])("after a refusal, %j leaves a plan %s", (words, status) => {
  expect(plan(declined().user(words))).toContain(`(${status}`);
  expect(plan(declined(words))).toContain(`(${status}`);
});

test("a go-ahead that may answer a question approves no plan", () => {
  expect(plan(declined().agent("Shall I rewrite it?").endTurn().user("Go ahead."))).toContain("(declined");
});

test("edits after a refusal are told, and prove no approval", () => {
  const transcript = declined().write({ type: "permission-mode", permissionMode: "default" });
  expect(plan(transcript.user("Start with step 1.").edit("/a.ts"))).toContain("proposed; files have been edited since");
});

test("a Codex plan that was turned down can still be approved by name", () => {
  const transcript = open().transcript("codex").user("Plan it.").completed({ type: "Plan", text: "# Cache" }).endTurn();
  expect(plan(transcript.turn("No.").turn("Go ahead."))).toContain("(rejected");
  expect(plan(transcript.user("OK, go with the plan."))).toContain("(approved)");
});
