// Resume, fork and rewind: the briefing follows the conversation that is live.
import { describe, expect, test } from "vitest";
import { hosts, notesReply } from "./lab/index.mjs";
import { briefingIn, expectNoBriefing, labWithNotes, labWithoutNotes, logOf, nextBriefing, RULE } from "./support.mjs";

const NOTE = "A token bucket was chosen over a fixed window, which lets bursts through.";
const ABANDONED = "Always write the limiter in Rust.";
const decided = (text) => notesReply({ "Session Decisions": `- ${text}` });

/** A session that has just compacted, with a rule and a note. */
async function compactedSession(host) {
  const lab = await labWithNotes(host);
  const session = await lab.start();
  await session.prompt(RULE);
  await session.prompt("Pick an algorithm.");
  // Codex ends its compaction without waiting, so what follows begins while the notes are being written.
  lab.mock.queue("notes", { text: decided(NOTE), delayMs: 1500 });
  await session.compact();
  return { lab, session };
}

function expectInherited({ record, state }) {
  expect(record).toContain(RULE);
  expect(state).toContain(NOTE);
}

describe.each(hosts)("%s", (host) => {
  test("exit straight after compacting, then resume twice, gives one briefing", async () => {
    const { lab, session } = await compactedSession(host);
    const resumed = await session.resume();
    const briefing = await nextBriefing(resumed);
    expectInherited(briefing);
    expect(await nextBriefing(await resumed.resume())).toEqual(briefing);
    expect(logOf(lab)).toBe("");
  });

  test("a fork has its parent's rules and notes, also after its own compaction, and gives none back", async () => {
    const { lab, session } = await compactedSession(host);
    const fork = await session.fork();
    expect(fork.id).not.toBe(session.id);
    expectInherited(await nextBriefing(fork, ABANDONED));
    expectInherited(await nextBriefing(fork));
    await fork.compact();
    const own = await nextBriefing(fork);
    expectInherited(own);
    expect(own.record).toContain(ABANDONED);

    const parent = await session.resume();
    expectInherited(await nextBriefing(parent));
    await parent.compact();
    expect((await nextBriefing(parent)).text).not.toContain(ABANDONED);
    expect(logOf(lab)).toBe("");
  });

  test("a fork of a session that never compacted gets nothing until it compacts", async () => {
    const lab = await labWithoutNotes(host);
    const session = await lab.start();
    await session.prompt(RULE);
    const fork = await session.fork();
    expectNoBriefing(...(await fork.prompt("Read the code.")));
    await fork.compact();
    expect((await nextBriefing(fork)).record).toContain(RULE);
  });

  test.each([
    ["directly followed by /compact", async () => {}],
    ["followed by a prompt and /compact", (session) => session.prompt("Try another way.")],
  ])("a rewind %s leaves the abandoned turn out of the briefing and the digest", async (_, between) => {
    const lab = await labWithNotes(host);
    const session = await lab.start();
    await session.prompt(RULE);
    await session.prompt("Pick an algorithm.");
    await session.prompt(ABANDONED, [lab.write("limiter.rs", "fn main() {}\n"), "Written."]);
    await session.rewind(ABANDONED);
    await between(session);
    await session.compact();
    const { record, text } = await nextBriefing(session);

    expect(record).toContain(RULE);
    expect(text).not.toContain(ABANDONED);
    expect(text).not.toContain("limiter.rs");
    expect(lab.mock.seen("notes").map((request) => request.text.includes(ABANDONED))).toEqual([false]);
    expect(logOf(lab)).toBe("");
  });

  test("a rewind to the first prompt after a compaction leaves one briefing", async () => {
    const { session } = await compactedSession(host);
    await session.prompt(ABANDONED);
    await session.rewind(ABANDONED);
    expectInherited(await nextBriefing(session));
    expectInherited(await nextBriefing(session));
  });
});

test("a Codex revert that undoes a compaction undoes its briefing and its notes", async () => {
  const { session } = await compactedSession("codex");
  expectInherited(await nextBriefing(session));
  await session.rewind("Pick an algorithm.");
  expectNoBriefing(...(await session.prompt("Start again.")));
  await session.compact();
  const { record, state } = await nextBriefing(session);
  expect(record).toContain(RULE);
  expect(state).not.toContain(NOTE);
});

test("Claude Code's /clear starts with nothing of the session before it", async () => {
  const { session } = await compactedSession("claude");
  await session.prompt("/clear");
  expectNoBriefing(...(await session.prompt("A new task.")));
  await session.prompt("More of it.");
  await session.compact();
  expect((await nextBriefing(session)).text).not.toMatch(/billing|token bucket/);
});

describe("Claude Code's terminal", () => {
  test("a rewind directly followed by /compact, of which the transcript shows no sign, is honoured", async () => {
    const lab = await labWithNotes("claude");
    const tui = await lab.tui();
    await tui.prompt(RULE);
    await tui.prompt("Pick an algorithm.");
    await tui.prompt(ABANDONED, ["Rust it is."]);
    await tui.rewind(ABANDONED);
    lab.mock.queue("notes", ({ text }) =>
      decided(text.includes(ABANDONED) ? "Rust was chosen for the limiter." : NOTE),
    );
    // The host writes its log of calls about 0.1 s late, and no real summary is quicker than that.
    lab.mock.queue("compact", { text: "The summary.", delayMs: 700 });
    await tui.compact();
    await tui.shows("compact-plus: restored the working state");
    const first = await nextBriefing(tui);
    expect(first.record).toContain(RULE);
    expect(first.text).not.toContain("Rust");

    await tui.compact();
    expect((await nextBriefing(tui)).text).not.toContain("Rust");
    expect(logOf(lab)).toBe("");
  });

  test.each(["Summarize from here", "Summarize up to here"])("%s is no rewind, and loses no rule", async (action) => {
    const lab = await labWithoutNotes("claude");
    const tui = await lab.tui();
    await tui.prompt(RULE);
    await tui.prompt("Pick an algorithm.");
    await tui.prompt("Always run the linter first.");
    await tui.rewind("Pick an algorithm.", action);
    const expectBothRules = ({ record }) => expect(record).toMatch(/billing module[\s\S]*run the linter first/);
    expectBothRules(await nextBriefing(tui));
    await tui.compact();
    expectBothRules(await nextBriefing(tui));
  });

  test("/branch has its parent's rules and notes, also after its own compaction", async () => {
    const lab = await labWithNotes("claude");
    const tui = await lab.tui();
    await tui.prompt(RULE);
    await tui.prompt("Pick an algorithm.");
    lab.mock.queue("notes", decided(NOTE));
    await tui.compact();
    const parent = tui.id;
    await tui.branch();

    const [request] = await tui.prompt("Go on.");
    expect(request.thread).not.toBe(parent);
    expectInherited(briefingIn(request));
    await tui.compact();
    expectInherited(await nextBriefing(tui));
    expect(logOf(lab)).toBe("");
  });
});
