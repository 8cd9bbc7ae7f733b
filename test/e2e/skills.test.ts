// All in the strictest modes: Claude Code's manual permissions and Codex's read-only sandbox.
import { existsSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { hosts, notesReply, waitFor } from "./lab/index.mjs";
import { followSkill, labWithoutNotes, logOf, lookUp, nextBriefing, noticesOf, RULE } from "./support.mjs";

const STRICT = { sandbox: "read-only" };
const DETAIL = "The staging cluster listens on port 48213.";

/** A session that has compacted, in which only a tool's call and the agent's answer hold the detail. */
async function compactedSession(host) {
  const lab = await labWithoutNotes(host, STRICT);
  const session = await lab.start();
  await session.prompt(RULE);
  await session.prompt("Where is staging?", [DETAIL]);
  await session.compact();
  return { lab, session };
}

describe.each(hosts)("%s", (host) => {
  test("a manual save needs no permission, shows its receipt and is in the next briefing", async () => {
    const lab = await labWithoutNotes(host, STRICT);
    const session = await lab.start();
    await session.prompt(RULE);
    const decision = "A token bucket was chosen over a fixed window, which lets bursts through.";
    const block = notesReply({ "Session Decisions": `- ${decision}`, "Worker Topology": "- Not verified" });
    const [request] = await session.prompt(`${lab.skill("compact-plus")} the deploy is next`, [
      `Here is the state.\n\n<compact-plus-save>\n${block}\n</compact-plus-save>`,
    ]);
    expect(request.text).toContain("Write down the working state");
    expect(request.text).toContain("the deploy is next");

    const [receipt] = noticesOf(session);
    expect(receipt).toMatch(/saved 1 note to .*state\.md\. Unverified: Worker Topology\. You can run \/compact now$/);
    const [, path] = /to (.*state\.md)/.exec(receipt);
    await waitFor("the state file", () => existsSync(path) && readFileSync(path, "utf8").includes(decision), 60_000);

    await session.compact();
    expect((await nextBriefing(session)).state).toMatch(new RegExp(`## Session Decisions\\n[^#]*${decision}`));
    expect(session.permissionPrompts()).toEqual([]);
    expect(logOf(lab)).toBe("");
  });

  test("the recall and status skills run their commands with no permission prompt", async () => {
    const { lab, session } = await compactedSession(host);
    const [, recalled] = await session.prompt(`${lab.skill("recall")} staging`, [followSkill(lab, "staging cluster")]);
    expect(recalled.output).toContain(DETAIL);
    expect(recalled.output).toMatch(/\[L\d+\]/);

    const [, status] = await session.prompt(lab.skill("status"), [followSkill(lab)]);
    expect(status.output).toContain(session.id.slice(0, 8));
    expect(status.output).toContain("state.md");
    expect(status.output).not.toMatch(/Exit code 1|"exit_code":1/);
    expect(session.permissionPrompts()).toEqual([]);
  });

  test("the lookup command in the briefing works for the agent with no permission prompt", async () => {
    const { lab, session } = await compactedSession(host);
    const [, found] = await session.prompt("Which port was it?", [lookUp(lab, "48213")]);
    expect(found.output).toContain(DETAIL);
    expect(found.output).toMatch(/\[L\d+\]/);
    expect(session.permissionPrompts()).toEqual([]);
  });
});

test.each([
  ["claude", "codex"],
  ["codex", "claude"],
])("after a handoff from %s to %s, the source's rules and pins survive two compactions", async (from, to) => {
  const pin = "Deploy only from the release branch.";
  const sourceLab = await labWithoutNotes(from, STRICT);
  const lab = await labWithoutNotes(to, { ...STRICT, scratch: sourceLab.scratch });
  const source = await sourceLab.start();
  await source.prompt(`Add rate limiting. ${RULE}`);
  await source.prompt(`pin: ${pin}`);
  await source.close();

  const session = await lab.start();
  const [asked, loaded] = await session.prompt(`${lab.skill("handoff")} ${from}`, [followSkill(lab, from), "Loaded."]);
  expect(asked.text).not.toContain(RULE);
  for (const text of [source.id, RULE, pin]) expect(loaded.output).toContain(text);
  expect(session.permissionPrompts()).toEqual([]);

  await session.prompt("Carry on with it.");
  for (let round = 0; round < 2; round++) {
    await session.compact();
    const { record } = await nextBriefing(session);
    expect(record).toContain(RULE);
    expect(record).toContain(pin);
  }
  expect(logOf(lab)).toBe("");
});
