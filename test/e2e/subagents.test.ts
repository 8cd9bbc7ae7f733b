import { expect, test } from "vitest";
import { FULL_CONTEXT } from "./lab/index.mjs";
import { briefingIn, expectNoBriefing, labWithNotes, logOf, lookUp, nextBriefing, RULE } from "./support.mjs";

const TASK = "Audit the parser for unchecked lengths.";

// Codex runs no hook that can speak between a subagent's compaction and its next request.
test.each([
  ["Claude Code", "claude", {}, 0],
  ["Codex v1", "codex", { model: "gpt-5.5" }, 1],
  ["Codex v2", "codex", {}, 1],
])("a %s subagent that compacts gets its own briefing, and its parent none", async (_, host, options, missed) => {
  const lab = await labWithNotes(host, options);
  const session = await lab.start();
  await session.prompt(RULE);
  const failing = { ...lab.shell("echo 'Error: fuzzer crashed' >&2; exit 2"), tokens: FULL_CONTEXT };
  lab.mock.queue("subagent", lab.shell("ls"), failing, lab.shell("ls"), lookUp(lab, "parser"), "Audited.");
  await session.prompt("Delegate the audit.", [...lab.delegate(TASK), "It is audited."]);

  expect(lab.mock.seen("compact")).toHaveLength(1);
  const requests = lab.mock.seen("subagent");
  expect(requests).toHaveLength(5);
  expectNoBriefing(...requests.slice(0, 2 + missed));
  for (const request of requests.slice(2 + missed)) {
    const { record, state } = briefingIn(request);
    expect(record).toMatch(new RegExp(`## Your task, from the parent agent.*\\n.*${TASK}`));
    expect(record).not.toContain("The user's words");
    expect(record).not.toContain(RULE);
    expect(state).toContain("Error: fuzzer crashed");
  }
  expect(requests.at(-1).output).toContain(TASK);
  await session.prompt("Thanks.");
  expectNoBriefing(...lab.mock.seen("main"));
  expect(lab.mock.seen("notes")).toEqual([]);

  await session.compact();
  const { record, state } = await nextBriefing(session);
  expect(record).toContain(RULE);
  expect(state).not.toContain("fuzzer crashed");
  expect(logOf(lab)).toBe("");
});
