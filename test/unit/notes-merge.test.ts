import { expect, test } from "vitest";
import { mergeReply } from "../../src/notes/merge.ts";
import { inherited, noNotes } from "../../src/notes/notes.ts";
import { backendInput } from "../../src/notes/prompt.ts";
import { parseReply } from "../../src/notes/reply.ts";
import { stateFile } from "../support/notes.mjs";

const merged = (...replies) =>
  replies.reduce((notes, reply) => mergeReply(notes, parseReply(stateFile(reply)).items, []).notes, noNotes());
const listed = (...replies) => merged(...replies).items.map(({ id, text }) => `${id} ${text}`.trim());

test("lasting notes get ids and stay, while the others are replaced", () => {
  expect(
    listed({ phase: "Designing", decisions: "Postgres holds sessions" }, { phase: "Coding", failures: "Mocks hid it" }),
  ).toEqual(["D1 Postgres holds sessions", "Coding", "F2 Mocks hid it"]);
});

test("a reply with nothing under its headings erases nothing", () => {
  const first = { phase: "Designing", constraints: "Migrate before deploying" };
  expect(listed(first, {}, { phase: "Not verified", constraints: "なし" })).toEqual(listed(first));
});

test('"None" clears a section without ids, unless the reply is thin or only has no news', () => {
  const first = { constraints: "Staging is down", files: "Debug flag left on" };
  expect(listed(first, { phase: "Coding", files: "None." })).toEqual(["C1 Staging is down", "Coding"]);
  expect(listed(first, { decisions: "Use Redis", files: "None" })).toContain("Debug flag left on");
  for (const files of ["Unchanged", "Nothing new", "Not verified", []])
    expect(listed(first, { phase: "Coding", files })).toContain("Debug flag left on");
});

test.each([
  "RETIRE C1",
  "**RETIRED** [C1]",
  "RETIRE C9 and C1: it is over",
  "C1: retired",
  "Retire C1.",
  "RETIRE C1 as it is over",
])("%j retires a note, whose id is not used again", (line) => {
  expect(listed({ constraints: "Staging is down" }, { constraints: [line, "Disk is full"] })).toEqual([
    "C2 Disk is full",
  ]);
});

test("a note that begins like an order to retire is a note", () => {
  const later = { decisions: "Retire D1 charts in favour of Recharts" };
  expect(listed({ decisions: "Sessions expire after 15 minutes" }, later)).toEqual([
    "D1 Sessions expire after 15 minutes",
    "D2 Retire D1 charts in favour of Recharts",
  ]);
});

test("a reply that invents an approval cannot retire a constraint", () => {
  const lifted = { constraints: "RETIRE C1", decisions: "The user approved deploying." };
  expect(listed({ constraints: "No deploys this week" }, lifted)).toEqual(["C1 No deploys this week"]);
});

test("an id corrects its note, but not one on another subject", () => {
  const first = { decisions: ["The pool has 10 connections", "Logs go to the stdout of the service"] };
  const second = { decisions: ["D1: The pool has 20 connections", "D2: Billing service retries failed cards twice"] };
  expect(listed(first, second)).toEqual([
    "D1 The pool has 20 connections",
    "D2 Logs go to the stdout of the service",
    "D3 Billing service retries failed cards twice",
  ]);
});

test("a word that looks like an id stays in the note", () => {
  expect(listed({ decisions: ["D3 draws the charts", "F1 score is the metric"] })).toEqual([
    "D1 D3 draws the charts",
    "D2 F1 score is the metric",
  ]);
});

test("a backend that restates everything in new words leaves one note for each fact", () => {
  const wordings = [
    [
      "Chose Postgres over Redis because sessions must survive a restart [L4]",
      "The migration must run before the deploy",
      "Tried mocking the clock; it failed because the limiter reads `hrtime` directly",
      "キャッシュにはRedisを採用した",
    ],
    [
      "Decided on Postgres rather than Redis, since sessions need to survive restarts.",
      "Run the migration before deploying",
      "Mocking the clock did not work: the limiter reads `hrtime` directly",
      "キャッシュにRedisを使用する",
    ],
    [
      "Using Postgres instead of Redis (sessions have to outlive a restart, survive it)",
      "The migration needs to be run first, before any deploy",
      "Mocking the clock failed, as the limiter calls `hrtime` directly",
      "キャッシュはRedisに決定",
    ],
  ];
  const replies = Array.from({ length: 12 }, (_, round) => {
    const [decision, constraints, failures, japanese] = wordings[round % 3];
    const rest = { plan: "Limiter", phase: `Step ${round}`, tasks: "Docs", workers: "One", skills: "tdd" };
    return { ...rest, files: "a.ts", recovery: "Go on", decisions: [decision, japanese], constraints, failures };
  });
  expect(merged(...replies).items.flatMap(({ id }) => id || [])).toEqual(["D1", "D2", "C3", "F4"]);
});

test.each([
  ["Do not touch the billing folder", "Do not touch the auth folder"],
  ["Retries are enabled for uploads", "Retries are not enabled for uploads"],
  [
    "Shard 1 moves to the new cluster during the quiet night",
    "Shard 2 moves to the new cluster during the quiet night",
  ],
  ["The nightly job overwrites the generated billing client", "The nightly job overwrites the generated search client"],
])("%j and %j are two notes", (a, b) => {
  expect(listed({ constraints: a }, { constraints: b })).toEqual([`C1 ${a}`, `C2 ${b}`]);
  expect(listed({ constraints: a }, { constraints: [b, a, b] })).toEqual([`C1 ${a}`, `C2 ${b}`]);
});

test("a shorter repeat does not cost the note its detail", () => {
  const full = "Postgres holds the sessions, the carts and the audit trail";
  expect(listed({ decisions: full }, { decisions: "Postgres holds sessions and carts" })).toEqual([`D1 ${full}`]);
});

test("past the cap the notes confirmed longest ago go, and a backend is shown only the newest", () => {
  const batch = (round) => ({ decisions: Array.from({ length: 200 }, (_, n) => `Port p${round}x${n} is reserved`) });
  const notes = merged(...Array.from({ length: 11 }, (_, round) => batch(round)));
  expect([notes.items.length, notes.items[0].text]).toEqual([2000, "Port p1x0 is reserved"]);
  const input = backendInput({ notes, facts: "", digest: "", focus: "" });
  expect(input.length).toBeLessThan(17_000);
  expect(input).toMatch(/p10x199[\s\S]*older notes are kept but not shown/);
});

test("inherited notes name their own transcript in every mark", () => {
  const notes = { ...merged({ decisions: "Postgres [L4, L9] [abc:L2]" }), covers: [{ name: "parent.jsonl", line: 9 }] };
  expect(inherited(notes, { path: "/fork.jsonl" }).items[0].text).toBe("Postgres [parent:L4, parent:L9] [abc:L2]");
});

test("a megabyte of fences is no reply", () => {
  expect(parseReply("```\n".repeat(250_000)).missing).toHaveLength(10);
});
