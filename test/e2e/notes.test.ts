// The default backend: the host's own CLI, really nested, with the same mock as its provider.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { FULL_CONTEXT, hosts, notesReply, waitFor } from "./lab/index.mjs";
import { briefingIn, labWithNotes, logOf, nextBriefing, noticesOf, RULE } from "./support.mjs";

const NOTE = "A token bucket was chosen over a fixed window, which lets bursts through.";
const NOTES = notesReply({ "Session Decisions": `- ${NOTE}` });
const FOCUS = "keep the reasons for the Redis outage";

/** Holds each of the two replies back until the other's request is in. One call after the other would never end. */
function requireOverlap({ mock }) {
  const overlapped = [];
  const after = (kind, reply) => async () => {
    await waitFor(`the ${kind} request`, () => mock.seen(kind).length > 0, 60_000).then(
      () => overlapped.push(kind),
      () => {},
    );
    return reply;
  };
  mock.queue("compact", after("notes", "HOST-SUMMARY"));
  mock.queue("notes", after("compact", NOTES));
  return overlapped;
}

describe.each(hosts)("%s", (host) => {
  test.each([
    ["by hand", async (_, session) => [await session.compact(), await session.prompt("Go on.")].flat()],
    ["in mid-turn", (lab, session) => session.prompt("Go on.", [{ ...lab.shell("ls"), tokens: FULL_CONTEXT }])],
  ])("compacting %s, the notes are written beside the summary and are in the next request", async (_, compact) => {
    const lab = await labWithNotes(host);
    const session = await lab.start();
    await session.prompt(RULE);
    await session.prompt("Pick an algorithm.");
    const overlapped = requireOverlap(lab);
    const requests = await compact(lab, session);

    expect(overlapped.sort()).toEqual(["compact", "notes"]);
    const next = requests[requests.findIndex(({ kind }) => kind === "compact") + 1];
    expect(briefingIn(next).state).toMatch(new RegExp(`## Session Decisions\\n[^#]*${NOTE}`));
    expect(lab.mock.seen("notes").map(({ text }) => text.includes(RULE))).toEqual([true]);
    expect(noticesOf(session)).toEqual([expect.stringMatching(/, with notes$/)]);
    expect(logOf(lab)).toBe("");
  });

  test("the nested call fires no hooks, not even the user's own", async () => {
    const lab = await labWithNotes(host);
    const fired = join(lab.home, "fired.jsonl");
    const group = [{ hooks: [{ type: "command", command: `{ cat; echo; } >> "${fired}"` }] }];
    const hooks = { SessionStart: group, UserPromptSubmit: group, Stop: group };
    if (host === "claude") {
      const path = join(lab.configDir, "settings.json");
      writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, "utf8")), hooks }));
    } else {
      writeFileSync(join(lab.configDir, "hooks.json"), JSON.stringify({ hooks }));
      await lab.trust();
    }
    const session = await lab.start();
    await session.prompt(RULE);
    await session.prompt("Pick an algorithm.");
    lab.mock.queue("notes", NOTES);
    await session.compact();
    expect((await nextBriefing(session)).state).toContain(NOTE);

    const sessions = readFileSync(fired, "utf8").match(/(?<="session_id":")[^"]+/g);
    expect(new Set(sessions)).toEqual(new Set([session.id]));
  });

  test("when the provider refuses the notes, the briefing comes without them and the user is told why", async () => {
    const lab = await labWithNotes(host);
    lab.mock.defaults.notes = { status: 400, error: "the quota is used up" };
    const session = await lab.start();
    await session.prompt(RULE);
    await session.prompt("Pick an algorithm.");
    await session.compact();
    expect((await nextBriefing(session)).record).toContain(RULE);
    expect(noticesOf(session)).toEqual([expect.stringMatching(/without notes: .*the quota is used up/)]);
  });
});

test("on Claude Code the text of /compact goes to the backend, for that compaction only", async () => {
  const lab = await labWithNotes("claude");
  const session = await lab.start();
  await session.prompt(RULE);
  await session.prompt("Pick an algorithm.");
  const [summary] = await session.compact(FOCUS);
  await nextBriefing(session);
  await session.compact();
  await nextBriefing(session);

  // The plugin adds nothing to the summariser's instructions.
  expect(summary.text).toContain(FOCUS);
  expect(summary.text).not.toMatch(/compact-plus(?!:)|\{\}/);
  const [first, second] = lab.mock.seen("notes");
  expect(first.text).toContain(FOCUS);
  expect(second.text).not.toContain(FOCUS);
});

test("on Codex /compact with a text compacts nothing, says so, and guides the next compaction only", async () => {
  const lab = await labWithNotes("codex");
  const session = await lab.start();
  await session.prompt(RULE);
  await session.prompt(`/compact ${FOCUS}`);
  expect(lab.mock.seen("compact")).toEqual([]);
  expect(noticesOf(session)).toEqual([expect.stringMatching(/did not compact.*run \/compact with nothing after it/)]);

  await session.compact();
  const { record } = await nextBriefing(session);
  expect(record).toContain(RULE);
  await session.compact();
  await nextBriefing(session);
  const [first, second] = lab.mock.seen("notes");
  expect(first.text).toContain(FOCUS);
  expect(second.text).not.toContain(FOCUS);
});

test("Codex's terminal shows the hint and the notice, and its next request has the briefing with notes", async () => {
  const lab = await labWithNotes("codex");
  const tui = await lab.tui();
  const say = async (text, answer) => {
    lab.mock.queue("main", answer);
    await tui.enter(text);
    await tui.shows(answer);
    // A command that is typed before the turn has ended is refused.
    const rollout = lab.transcriptPath(lab.mock.seen("main").at(-1).thread);
    await waitFor("the turn to end", () => readFileSync(rollout, "utf8").includes(`"last_agent_message":"${answer}"`));
  };
  await say(RULE, "FIRST-ANSWER");
  await say(`/compact ${FOCUS}`, "SECOND-ANSWER");
  await tui.shows("compact-plus: that did not compact");
  lab.mock.queue("notes", NOTES);
  await tui.enter("/compact");
  await tui.shows(/Context compacted/i);
  await say("Go on.", "THIRD-ANSWER");

  await tui.shows("compact-plus: restored the working state");
  expect(briefingIn(lab.mock.seen("main").at(-1)).state).toContain(NOTE);
  expect(lab.mock.seen("notes")[0].text).toContain(FOCUS);
});
