// Which of the agent's passages are shown, and how they share the state with the notes.
import { describe, expect, test } from "vitest";
import { excerptsOf } from "../../src/briefing/excerpts.ts";
import { needOf } from "../../src/briefing/need.ts";
import { SIGNS } from "../../src/briefing/signs.ts";
import { settingsOf } from "../../src/briefing/surroundings.ts";
import weights from "../../src/briefing/weights.json";
import { regress } from "../bench/regression.mjs";
import { openSandbox, scriptedBackend } from "../support/notes.mjs";
import { read } from "../support/reading.mjs";
import { HOSTS } from "../support/sandbox.mjs";

const quotable = (text) =>
  excerptsOf({ at: { file: 0, line: 1, seq: 1 }, text, final: true })
    .filter(({ standsAlone }) => standsAlone)
    .map(({ item }) => item.text);

function findings(transcript, turns) {
  for (let n = 0; n < turns; n++)
    transcript.turn("go on", `Job${n} cannot skip shard${n}, because lock${n} guards table${n} and view${n}.`);
}

test.each([
  "Deleting the production snapshots is now completely safe. Not the EU ones.",
  "The checkout timeout is caused by the Redis eviction policy. Unverified.",
])("a sentence keeps its afterthought: %s", (text) => {
  expect(quotable(text)).toEqual([text]);
});

test.each([
  [
    "All four commits land cleanly on the carts branch. Summary:",
    ["All four commits land cleanly on the carts branch."],
  ],
  ["Force-pushing the rewritten history works. Never do this:", []],
  ["You can safely delete every folder under the shared uploads volume except:", []],
  ["Created: https://example.test/shop/issues/78", ["Created: https://example.test/shop/issues/78"]],
])("of %j, what stands alone is %j", (text, expected) => {
  expect(quotable(text)).toEqual(expected);
});

test("thousands of leads in a row are no chain to quote", () => {
  expect(quotable(`${"a:\n".repeat(4000)}The lock is taken twice by the nightly export.`)).toEqual([]);
});

test("every sign has a weight, and no weight is left over", () => {
  expect(Object.keys(weights.signs)).toEqual(Object.keys(SIGNS));
});

test("wording alone tells a constraint from a description", () => {
  const need = (text) => settingsOf(read(openSandbox().transcript("claude").turn("Go.", text)).ledger).map(needOf())[0];
  expect(need("The importer expects a different dependency version.")).toBeGreaterThan(
    2 * need("The importer also shows a clean description section."),
  );
});

test("the regression finds a known weight, and leaves a useless column at nothing", () => {
  const rows = [0, 1, 2, 3];
  const columns = [
    { rows, values: [1, 1, -1, -1] },
    { rows, values: [1, -1, 1, -1] },
  ];
  const chance = 1 / (1 + Math.exp(-1));
  const targets = [chance, chance, 1 - chance, 1 - chance];
  const [known, useless] = regress(columns, targets, new Float64Array(4), { ridge: 0, lasso: 0.001, sweeps: 20 });
  expect(known).toBeCloseTo(1, 2);
  expect(useless).toBe(0);
});

describe.each(HOSTS)("on %s", (host) => {
  test("a statement before code that is left out is shown as cut", async () => {
    const sandbox = openSandbox();
    const lead = "A separate items key keeps both formats unambiguous and avoids detection hacks:";
    const transcript = sandbox.transcript(host).turn("How?", `${lead}\n\`\`\`\n${"items: []\n".repeat(40)}\`\`\``);
    expect((await sandbox.compact(transcript.turn("Thanks."))).record).toContain(`${lead} …\n`);
  });

  /** A full briefing, with one note on the line of `finding`. */
  async function briefing(finding, note, later = 0) {
    const sandbox = openSandbox({ COMPACT_PLUS_BRIEFING_CHARS: "6000" });
    const transcript = sandbox.transcript(host);
    findings(transcript, 160);
    transcript.turn("Why?", finding);
    const { line } = read(transcript).ledger.messages.at(-1).at;
    for (let n = 0; n < later; n++) transcript.turn("And?", "Done.");
    scriptedBackend(sandbox, { decisions: `${note} [L${line}]` });
    return sandbox.compact(transcript.turn("Thanks."));
  }
  const CAUSE = "The checkout timeout comes from the notification worker, because it holds the orders lock.";

  test("a note gives way when the record quotes what it says", async () => {
    const { record, state } = await briefing(CAUSE, "The notification worker holds the orders lock at checkout.");
    expect(record).toContain(CAUSE);
    expect(state).not.toContain("holds the orders lock at checkout");
  });

  test.each([
    "The notification worker that holds the orders lock is not behind the checkout timeout.",
    "Ruled out: the checkout timeout comes from the notification worker and its orders lock.",
  ])("a note that passes judgement on it stays: %s", async (note) => {
    const { record, state } = await briefing(CAUSE, note);
    expect(record).toContain(CAUSE);
    expect(state).toContain(note);
  });

  test("a note lifts the passage that it cites", async () => {
    const remark = "The footer also shows the build date.";
    const shown = async (note) => (await briefing(remark, note, 20)).state.includes(`Agent: ${remark}`);
    expect(await shown("Carts live in Postgres.")).toBe(false);
    expect(await shown("Support reads the date in the footer of each build.")).toBe(true);
  });
});
