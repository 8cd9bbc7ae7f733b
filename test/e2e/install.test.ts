import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { hosts, openLab } from "./lab/index.mjs";
import { labWithNotes, logOf, nextBriefing, noticesOf, RULE } from "./support.mjs";

describe.each(hosts)("%s", (host) => {
  test.each(["folder", "git"])("installed from a %s, it restores the working state after /compact", async (from) => {
    const lab = await labWithNotes(host, { from });
    const session = await lab.start();
    await session.prompt(`Add rate limiting. ${RULE}`, [
      lab.write("limiter.ts", "export const limit = 5;\n"),
      lab.shell("echo 'Error: port 6379 refused' >&2; exit 3"),
      "I chose a token bucket because a fixed window lets bursts through.",
    ]);
    await session.compact();
    const { record, state, text } = await nextBriefing(session);

    expect(record).toContain(RULE);
    expect(text).toContain("I chose a token bucket because a fixed window lets bursts through.");
    expect(state).toMatch(/## Editing Files\n[^#]*limiter\.ts/);
    expect(state).toMatch(/## Failed Attempts\n[^#]*port 6379 refused/);
    expect(noticesOf(session)).toEqual([expect.stringMatching(/^compact-plus: restored the working state/)]);
    expect(session.hookRuns().filter(({ ok }) => !ok)).toEqual([]);
    expect(logOf(lab)).toBe("");
  });
});

test.each(["../..", "../../plugin"])("claude plugin validate --strict passes on %s", async (path) => {
  const lab = await openLab("claude");
  const { code, stdout } = await lab.cli([
    "plugin",
    "validate",
    "--strict",
    fileURLToPath(new URL(path, import.meta.url)),
  ]);
  expect(stdout).toContain("Validation passed");
  expect(code).toBe(0);
});

test("Codex loads every hook and skill with no warning", async () => {
  const lab = await openLab("codex");
  const { hooks, warnings, errors } = await lab.install();
  expect({ warnings, errors }).toEqual({ warnings: [], errors: [] });
  expect(hooks.map(({ eventName }) => eventName).sort()).toEqual(
    "postCompact postToolUse preCompact sessionStart sessionStart stop userPromptSubmit".split(" "),
  );

  const session = await lab.start();
  await session.prompt("List the files.", [lab.shell("ls"), "None."]);
  const [{ skills, errors: skillErrors }] = (await session.rpc("skills/list", { cwds: [lab.project] })).data;
  expect(skillErrors).toEqual([]);
  expect(
    skills
      .map(({ name }) => name)
      .filter((name) => name.startsWith("compact-plus:"))
      .sort(),
  ).toEqual(["compact-plus", "handoff", "recall", "status"].map((name) => `compact-plus:${name}`));
  const complaints = session.events.filter(({ method }) => /warning|deprecation|^error$/i.test(method ?? ""));
  // That one is about the machine.
  expect(complaints.filter(({ params }) => !params.summary?.includes("bubblewrap"))).toEqual([]);
});

test("Claude Code runs no hook for a tool call", async () => {
  const lab = await labWithNotes("claude");
  const session = await lab.start();
  await session.prompt("Look around.", [lab.shell("ls"), lab.write("a.txt", "a"), lab.shell("exit 1"), "Done."]);
  expect(session.hookRuns().map(({ event }) => event)).toEqual(["UserPromptSubmit", "Stop"]);
});
