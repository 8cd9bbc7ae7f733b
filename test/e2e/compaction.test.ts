import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { FULL_CONTEXT, hosts } from "./lab/index.mjs";
import {
  briefingIn,
  expectNoBriefing,
  kindsOf,
  labWithoutNotes,
  logOf,
  nextBriefing,
  noticesOf,
  RULE,
} from "./support.mjs";

describe.each(hosts)("%s", (host) => {
  test("an automatic compaction at a prompt is followed by one briefing", async () => {
    const lab = await labWithoutNotes(host);
    const session = await lab.start();
    await session.prompt(RULE);
    await session.prompt("Read the code.", [{ text: "Read.", tokens: FULL_CONTEXT }]);
    const requests = await session.prompt("Now add the limiter.", [lab.shell("ls"), "Added."]);

    expect(kindsOf(requests)).toEqual(["compact", "main", "main"]);
    expect(briefingIn(requests[1]).record).toContain(RULE);
    expect(briefingIn(requests[2])).toEqual(briefingIn(requests[1]));
    expect(await nextBriefing(session)).toEqual(briefingIn(requests[1]));
    expect(logOf(lab)).toBe("");
  });

  test("a compaction in mid-turn restores the running request and the call that set it off", async () => {
    const lab = await labWithoutNotes(host);
    const session = await lab.start();
    await session.prompt(RULE);
    const failing = { ...lab.shell("echo 'Error: schema is locked' >&2; exit 2"), tokens: FULL_CONTEXT };
    const requests = await session.prompt("Migrate the orders table.", [failing, lab.shell("ls"), "Stuck."]);

    expect(kindsOf(requests)).toEqual(["main", "compact", "main", "main"]);
    const briefing = briefingIn(requests[2]);
    expect(briefing.record).toContain(RULE);
    expect(briefing.record).toMatch(/in progress.*Migrate the orders table\./);
    expect(briefing.state).toContain("Error: schema is locked");
    expect(briefingIn(requests[3])).toEqual(briefing);
    expect(await nextBriefing(session)).toEqual(briefing);
    expect(logOf(lab)).toBe("");
  });

  test("two compactions in a row give one briefing, and a later one gives a new one", async () => {
    const lab = await labWithoutNotes(host);
    const session = await lab.start();
    await session.prompt(RULE);
    await session.prompt("Read the code.");
    await session.compact();
    await session.compact();
    expect(lab.mock.seen("compact")).toHaveLength(2);
    expect((await nextBriefing(session, "Always run the linter first.")).record).toContain(RULE);

    await session.compact();
    const { record } = await nextBriefing(session);
    expect(record).toContain(RULE);
    expect(record).toContain("Always run the linter first.");
    expect(record.match(/# Record of this conversation/g)).toHaveLength(1);
  });

  test("a PreCompact with no compaction after it delivers nothing, and the next real one does", async () => {
    const lab = await labWithoutNotes(host);
    let session = await lab.start();
    await session.prompt(RULE);
    await session.prompt("Read the code.");
    lab.mock.defaults.compact = { status: 400 };
    expect(kindsOf(await session.compact())).toContain("compact");
    expectNoBriefing(...(await session.prompt("Go on.", [lab.shell("ls"), "Done."])));
    session = await session.resume();
    expectNoBriefing(...(await session.prompt("And on.")));
    expect(noticesOf(session)).toEqual([]);

    lab.mock.defaults.compact = "HOST-SUMMARY";
    await session.compact();
    const briefing = await nextBriefing(session);
    expect(briefing.record).toContain(RULE);

    lab.mock.defaults.compact = { status: 400 };
    await session.compact();
    expect(await nextBriefing(session)).toEqual(briefing);
  });

  test("a full briefing in Japanese arrives intact", async () => {
    const lab = await labWithoutNotes(host);
    const session = await lab.start();
    const sentence = "請求まわりの設定は、担当者の確認が済むまで絶対に変更しないでください。";
    const pins = Array.from({ length: 56 }, (_, index) => `規則${index}：${sentence.repeat(6)}`);
    await session.prompt(pins.map((pin) => `pin: ${pin}`).join("\n"), ["承知しました。"]);
    await session.prompt("続けてください。");
    await session.compact();
    const [request] = await session.prompt("次へ。");
    const { record, text } = briefingIn(request);

    expect(record.length).toBeGreaterThan(9500);
    expect(record.length).toBeLessThanOrEqual(10_000);
    expect(pins.filter((pin) => !text.includes(pin))).toEqual([]);
    expect(request.text).not.toMatch(/tokens truncated|<persisted-output>|\uFFFD/);
  });

  test("with an unusable store the briefing still arrives, once", async () => {
    const lab = await labWithoutNotes(host);
    writeFileSync(join(lab.configDir, "compact-plus"), "a file where the store should be");
    let session = await lab.start();
    await session.prompt(RULE);
    await session.prompt("Read the code.");
    await session.compact();
    const requests = await session.prompt("Go on.", [lab.shell("ls"), "Done."]);
    for (const request of requests) expect(briefingIn(request).record).toContain(RULE);
    expect(session.hookRuns().filter(({ ok }) => !ok)).toEqual([]);
    session = await session.resume();
    expect((await nextBriefing(session)).record).toContain(RULE);
  });
});

test.each([
  ["server-side compaction in code mode", { serverSide: true }],
  ["server-side compaction with direct tools", { serverSide: true, model: "gpt-5.5" }],
  ["local compaction with direct tools", { model: "gpt-5.5" }],
])("Codex's %s is followed by one briefing, by hand and in mid-turn", async (_, options) => {
  const lab = await labWithoutNotes("codex", options);
  const session = await lab.start();
  await session.prompt(RULE, [lab.write("limiter.ts", "export {};\n"), "Written."]);
  const [summary] = await session.compact();
  expect(summary.body.input.some(({ type }) => type === "compaction_trigger")).toBe(options.serverSide === true);
  expect((await nextBriefing(session)).state).toContain("limiter.ts");

  const failing = { ...lab.shell("echo 'Error: schema is locked' >&2; exit 2"), tokens: FULL_CONTEXT };
  const requests = await session.prompt("Migrate.", [failing, "Stuck."]);
  expect(kindsOf(requests)).toEqual(["main", "compact", "main"]);
  const { record, state } = briefingIn(requests[2]);
  expect(record).toContain(RULE);
  expect(state).toContain("limiter.ts");
  expect(state).toContain("Error: schema is locked");
  expect(logOf(lab)).toBe("");
});
