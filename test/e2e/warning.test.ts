import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { waitFor } from "./lab/index.mjs";
import { briefingIn, kindsOf, labWithoutNotes, logOf, noticesOf, partsOf, RULE } from "./support.mjs";

const WINDOW_150K = { CLAUDE_CODE_AUTO_COMPACT_WINDOW: "150000" };

const warningsShown = (session) => noticesOf(session).flatMap((notice) => /(\d+%) full/.exec(notice)?.[1] ?? []);

/** Runs a turn in which the model reports `tokens`. */
async function report(session, tokens) {
  const text = randomUUID();
  await session.prompt("Work.", [{ text, tokens }]);
  // Claude Code writes its transcript a moment later. A person does not type that fast.
  await waitFor("the reply in the transcript", () => JSON.stringify(session.transcript()).includes(text));
}

/** The requests of the turn after that. */
async function turnAfter(session, tokens) {
  await report(session, tokens);
  return session.prompt("Go on.", [{ text: "Went on.", tokens }]);
}

// Claude Code's default model has 1,000,000 tokens and compacts at 367,000. Codex's has 475,000 and does at 450,000.
test.each([
  ["claude", 305_000, "76%"],
  ["codex", 365_000, "76%"],
])("%s warns once in each cycle, and never at 130,000 tokens", async (host, high, percent) => {
  const lab = await labWithoutNotes(host);
  const session = await lab.start();
  await session.prompt(RULE);

  for (const shown of [[percent], [percent, percent]]) {
    expect(partsOf((await turnAfter(session, 130_000))[0], "warning")).toEqual([]);
    const [warned] = await turnAfter(session, high);
    expect(partsOf(warned, "warning")).toEqual([
      expect.stringMatching(/Do not cut scope.*\nPlan: .*\nPhase: .*\nLatest decision: .*\n/),
    ]);
    const later = await turnAfter(session, high + 10_000);
    expect(kindsOf(later)).toEqual(["main"]);
    expect(partsOf(later[0], "warning")).toHaveLength(1);
    expect(warningsShown(session)).toEqual(shown);
    await session.compact();
  }
  expect(logOf(lab)).toBe("");
});

test.each([
  ["by default", "claude", {}, {}, 367_000],
  ["with --autocompact", "claude", {}, { args: ["--autocompact", "150"] }, 117_000],
  ["with autoCompactWindow", "claude", { settings: { autoCompactWindow: 200_000 } }, {}, 167_000],
  ["with a percentage override", "claude", { env: { CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: "50" } }, {}, 490_000],
  ["with the variable over a flag", "claude", { env: WINDOW_150K }, { args: ["--autocompact", "200k"] }, 117_000],
  ["by default", "codex", {}, {}, 450_000],
  ["with -c", "codex", {}, { args: ["-c", "model_auto_compact_token_limit=100000"] }, 100_000],
  ["with a lower limit", "codex", { config: "model_auto_compact_token_limit = 100000" }, {}, 100_000],
])("%s, %s warns at nine tenths of the point where it really compacts", async (_, host, options, start, point) => {
  const highest = { COMPACT_WARN_THRESHOLD: "100", COMPACT_PLUS_CODEX_WARN_THRESHOLD: "100" };
  const lab = await labWithoutNotes(host, { ...options, env: { ...highest, ...options.env } });
  const session = await lab.start(start);
  // Claude Code widens its automatic window for a session whose very first request is large.
  await session.prompt(RULE);
  expect(partsOf((await turnAfter(session, point * 0.9 - 1000))[0], "warning")).toEqual([]);
  expect(partsOf((await turnAfter(session, point * 0.9 + 100))[0], "warning")).toHaveLength(1);
  expect(kindsOf(await turnAfter(session, point - 2000))).toEqual(["main"]);
  expect(kindsOf(await turnAfter(session, point + 100))).toEqual(["compact", "main"]);
});

test.each([
  ["claude", 305_000],
  ["codex", 365_000],
])("%s gives no stale warning straight after a compaction, and warns in the cycle after it", async (host, high) => {
  const lab = await labWithoutNotes(host);
  const session = await lab.start();
  await session.prompt(RULE);
  await session.prompt("Work.", [{ text: "Worked.", tokens: high }]);
  await session.compact();
  const [request] = await session.prompt("Go on.");
  briefingIn(request);
  expect(warningsShown(session)).toEqual([]);
  await turnAfter(session, high);
  expect(warningsShown(session)).toEqual(["76%"]);
});

test("when Claude Code is about to compact by itself, the warning says so, and the next cycle has its own", async () => {
  const lab = await labWithoutNotes("claude");
  const session = await lab.start();
  await session.prompt(RULE);
  await report(session, 380_000);
  const [, request] = await session.prompt("Go on.");
  expect(noticesOf(session)[0]).toContain("95% full. Claude Code is about to compact it");
  expect(partsOf(request, "warning")).toEqual([expect.stringContaining("was 95% full before this prompt")]);
  await turnAfter(session, 305_000);
  expect(warningsShown(session)).toEqual(["95%", "76%"]);
});
