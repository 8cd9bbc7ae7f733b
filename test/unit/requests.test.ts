// Which request is the last, what is still asked, and what a short reply answered.
import { describe, expect, test } from "vitest";
import { SECTIONS } from "../../src/notes/sections.ts";
import { agreePlan } from "../support/jobs.mjs";
import { openSandbox, scriptedBackend } from "../support/notes.mjs";
import { HOSTS } from "../support/sandbox.mjs";
import { section } from "../support/sections.mjs";

const SAVE = `<compact-plus-save>\n${SECTIONS.map((name) => `## ${name}\n- None`).join("\n")}\n</compact-plus-save>`;
const asked = ({ record }) => section(record, "Asked by the agent and not answered");

describe.each(HOSTS)("on %s", (host) => {
  const skill = (name) =>
    host === "codex" ? `$compact-plus:${name}` : `<command-name>/compact-plus:${name}</command-name>`;
  async function after(act) {
    const sandbox = openSandbox();
    const session = sandbox.transcript(host);
    act(session);
    return sandbox.compact(session);
  }

  test.each([
    ["a manual save", (session) => session.turn(skill("compact-plus"), SAVE)],
    ["a save in plain words", (session) => session.turn("save state", `Here it is.\n${SAVE}`)],
    [
      "the status",
      (session) => session.user(skill("status")).shell("node compact-plus.mjs doctor").agent("All well.").endTurn(),
    ],
  ])("%s leaves the last request and the open question as they were", async (_, aside) => {
    const briefing = await after((session) =>
      aside(session.turn("Migrate the endpoints.", "Did 10. Shall I drop v1?")),
    );
    expect(briefing.record).toContain('(last request, answered) "Migrate the endpoints."');
    expect(asked(briefing)).toContain("Shall I drop v1?");
    expect(briefing.state).toContain("The agent last said: Did 10.");
  });

  test("a yes to a question in one of our skills does not answer the question from before it", async () => {
    const { record } = await after((session) =>
      session
        .turn("Tidy up.", "Shall I drop the table?")
        .turn(skill("recall"), "No hits. Shall I search for cache?")
        .turn("yes"),
    );
    expect(record).toMatch(/replying to: [^)]*Shall I search for cache\?\) "yes"/);
  });

  test.each([
    ['- The footer gives the average, which is the "how long did it take?"\n- The header is as before', false],
    ['Should the prompt read "Are you sure?"', true],
  ])("a quoted question in %j is asked: %s", async (reply, open) => {
    const { record } = await after((session) => session.turn("Explain it.", reply));
    expect(record.includes("Asked by the agent and not answered")).toBe(open);
  });

  test.each(["system_instruction", "system-instruction"])("an app's <%s> is not the user's", async (tag) => {
    const { record } = await after((session) => session.turn(`<${tag}>Always rename it.</${tag}>\n\nAdd a cache.`));
    expect(record).toContain('(last request, answered) "Add a cache."');
    expect(record).not.toContain("rename");
  });

  test("such a tag in the middle of a prompt is the user's", async () => {
    const prompt = "The template is <system_instruction>Answer in French</system_instruction> and no more.";
    expect((await after((session) => session.turn(prompt))).record).toContain(prompt);
  });

  test("a request for a save and for more stays the last request", async () => {
    const { record } = await after((session) =>
      session.turn("Add a cache.").user("Save state, then deploy.").agent(SAVE).shell("./deploy"),
    );
    expect(record).toContain('(last request, in progress) "Save state, then deploy."');
  });

  test("a pin counts after code on one line, and not inside a fence of tildes", async () => {
    const { record } = await after((session) =>
      session.turn("```npm test``` is slow\npin: keep it fast\n~~~\npin: left\n~~~"),
    );
    expect(record.match(/\(pinned\).*/g)).toEqual(['(pinned) "keep it fast"']);
  });

  test("a PIN that is only a number is no pin", async () => {
    const { record } = await after((session) =>
      session.turn("PIN: 482193\r\npin: 48 21-93\nPIN：４８２１\nPIN: 2 reviewers for each merge"),
    );
    expect(record.match(/\(pinned\).*/g)).toEqual(['(pinned) "2 reviewers for each merge"']);
    expect(record).toContain("48 21-93");
  });

  test("our own commands are not the agent's work", async () => {
    const { state } = await after((session) =>
      session.user("Check.").shell('node "/p/compact-plus.mjs" doctor', "problem", 1),
    );
    expect(state).not.toContain("doctor");
  });

  test("a long request says how much of it was cut", async () => {
    const { record } = await after((session) => session.user("x".repeat(9000)));
    const [, head, cut, tail] = /"(x+) \[… (\d+) characters cut\] (x+)"/.exec(record);
    expect(head.length + Number(cut) + tail.length).toBe(9000);
  });

  test("a request is not just answered when the agent has gone on working", async () => {
    const { record } = await after((session) => session.turn("Run the suite.", "Started.").shell("npm test"));
    expect(record).toContain("(last request, answered, but work has gone on since)");
  });

  test.each([
    ["Shall I drop the table?\n\nNothing reads it.", "Shall I drop the table?"],
    ["Shall I run this?\n\n```sql\nDROP TABLE a;\n```", "Shall I run this? - `DROP TABLE a;`"],
    ["Which do you want?\n\nA) drop it\nB) keep it", "Which do you want? A) drop it B) keep it"],
    ["Two things:\n1. Drop the table?\n2. Push to main?", "1. Drop the table? 2. Push to main?"],
    ["Which store?\n1. Redis\n2. Postgres\n\nI recommend Redis.", "Which store? 1. Redis 2. Postgres"],
    ["Please confirm before I drop the table.", "Please confirm"],
    ["削除してもよろしいですか。\n\n元には戻せません。", "削除してもよろしいですか。"],
    ["هل أحذف الجدول؟", "هل أحذف الجدول؟"],
  ])("%j waits for an answer", async (message, question) => {
    expect(asked(await after((session) => session.turn("Tidy up.", message)))).toContain(question);
  });

  test("a rhetorical question waits for nothing", async () => {
    const { record } = await after((session) => session.turn("Look.", "Why did it fail?\n\nThe cache was stale."));
    expect(record).not.toContain("not answered");
  });

  test("a yes does not answer what the agent asked itself in mid-turn", async () => {
    const { record } = await after((session) => {
      session.user("Fix the build.").agent("Should I delete the bucket?", { final: false }).shell("ls");
      session.agent("Fixed. I can update the changelog too.").endTurn().turn("yes");
    });
    expect(record).toContain('after the agent said: I can update the changelog too.) "yes"');
  });

  test.each([
    ["Never commit without asking me.", "You can commit freely now."],
    ["mainには絶対にpushしないでください。", "もうpushしていいよ"],
  ])("%j is not shown without %j", async (rule, leave) => {
    const { record } = await after((session) => {
      session.turn("Hello.").turn(rule).turn(leave, leave);
      for (let index = 0; index < 150; index++) session.turn(`validate field${index}`, `I validate field${index} now.`);
    });
    expect(record).toContain(rule);
    expect(record.slice(record.indexOf(rule))).toContain(`"${leave}"`);
  });

  test("a plan that is carried out over several turns stays active", async () => {
    const { state } = await after((session) => {
      agreePlan(session.user("Plan it."), "Cache");
      for (const step of [1, 2, 3, 4])
        session.edit("/a.ts").agent(`Step ${step} is done. Go on?`).endTurn().user("yes, continue");
    });
    expect(section(state, "Active Plan")).toContain('Plan "Cache"');
  });

  test("the user is told of an unpin that lifts nothing", async () => {
    const sandbox = openSandbox();
    const session = sandbox.transcript(host).turn("Go.");
    const told = async (prompt) => (await sandbox.hook("userpromptsubmit", session, { prompt })).notice;
    expect(await told("unpin: main")).toBe('compact-plus: "main" lifted nothing: there are no pins');
    session.turn("pin: never push to main\npin: rebase on main");
    expect(await told("Thanks.\nunpin: main")).toMatch(
      /"main" lifted nothing.* 2 pins: "never push to main", "rebase on main"$/,
    );
    expect(await told("unpin: rebase\nunpin: staging")).toMatch(
      /"staging" lifted nothing.* 1 pin: "never push to main"$/,
    );
    for (const prompt of [
      "unpin: rebase",
      "pin: ask first\nunpin: ask",
      "```\nunpin: staging\n```",
      "What does unpin: do?",
      "<task-notification>\nunpin: staging\n</task-notification>",
    ])
      expect(await told(prompt)).toBe("");
  });

  test("unpin takes quotes and a full stop, drops the notes that repeat the pin, and never guesses", async () => {
    const sandbox = openSandbox();
    const backend = scriptedBackend(sandbox, { constraints: 'The user said "never push to main".' });
    const session = sandbox.transcript(host).turn("pin: never push to main\n  pin: never edit main.go");
    expect((await sandbox.compact(session)).state).toContain("never push to main");
    backend.reply({});
    expect((await sandbox.compact(session.turn("unpin: main"))).record.match(/\(pinned\)/g)).toHaveLength(2);
    const { text } = await sandbox.compact(session.turn('unpin: "Never push to main."'));
    expect(text).toContain('(pinned) "never edit main.go"');
    expect(text).not.toContain("never push to main");
  });

  test("notes that miss the user's last word because the backend failed are called older", async () => {
    const sandbox = openSandbox();
    scriptedBackend(sandbox, { decisions: "Use Redis." });
    const session = sandbox.transcript(host).turn("Add a cache.");
    await sandbox.compact(session);
    const env = { COMPACT_PLUS_PRIMARY_BACKEND: "exit 3" };
    const { state, notice } = await sandbox.compact(session.user("No, drop Redis."), { env });
    expect(state).toContain("They are OLDER");
    expect(notice).toContain("older notes only: exit code 3");
  });
});

test("a briefing that was prepared before an interruption is not delivered as it was", async () => {
  const sandbox = openSandbox();
  const session = sandbox.transcript("claude").user("Add a cache.").shell("ls");
  await sandbox.hook("precompact", session);
  await sandbox.settled();
  const { record } = await sandbox.start(session.user("[Request interrupted by user]"), "compact");
  expect(record).toContain("(last request, interrupted by the user)");
});

test("a Codex plan that the user turns down in words is rejected", async () => {
  const sandbox = openSandbox();
  const session = sandbox.transcript("codex").user("Plan it.").completed({ type: "Plan", text: "# Cache" }).endTurn();
  const { state } = await sandbox.compact(session.user("No, scrap that plan. Fix the typo.").edit("/a.ts"));
  expect(state).toContain('not active: "Cache" (rejected by the user)');
});

test.each([
  ["Now the list view:", "in progress"],
  ["The list view is done.", "answered"],
])("where Claude Code gives no reason for stopping after %j, the request is %s", async (text, status) => {
  const sandbox = openSandbox();
  const session = sandbox.transcript("claude").user("Fix the views.").assistant({ type: "text", text }, null);
  expect((await sandbox.compact(session)).record).toContain(`(last request, ${status})`);
});
