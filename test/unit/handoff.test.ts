import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openSandbox, scriptedBackend } from "../support/notes.mjs";
import { BUNDLE } from "../support/sandbox.mjs";

const CALLER = { claude: "CLAUDE_CODE_SESSION_ID", codex: "CODEX_THREAD_ID" };
const INVOCATION = { claude: "<command-name>/compact-plus:handoff</command-name>", codex: "$compact-plus:handoff" };
const [RULE, PIN] = ["Never touch the billing module.", "the staging port is 8443"];

const handoff = (sandbox, { host, id }, ...words) =>
  sandbox.run(["handoff", ...words], { env: { [CALLER[host]]: id } });

/** The agent runs the command, and its host records the output. */
async function runIn(sandbox, session, ...words) {
  const { stdout } = await handoff(sandbox, session, ...words);
  session
    .shell(`node "${BUNDLE}" handoff ${words.join(" ")}`, stdout)
    .agent("Loaded.")
    .endTurn();
  return stdout;
}

describe.each([
  ["claude", "codex"],
  ["codex", "claude"],
  ["claude", "claude"],
])("from %s to %s", (from, to) => {
  test("the source's rules, pins and notes outlast later compactions, and its later words stay behind", async () => {
    const sandbox = openSandbox();
    const backend = scriptedBackend(sandbox, { decisions: "Postgres holds the sessions" });
    const source = sandbox.transcript(from).turn(`Add a limiter. ${RULE}`).turn(`pin: ${PIN}`);
    await sandbox.compact(source);
    backend.reply({});
    const target = sandbox.transcript(to).user(INVOCATION[to]);
    const texts = [await runIn(sandbox, target)];
    source.turn("Always use tabs.");
    for (const step of [1, 2, 3]) texts.push((await sandbox.compact(target.turn(`Do step ${step}.`))).text);
    for (const text of texts) {
      for (const kept of [RULE, PIN, "Postgres holds the sessions"]) expect(text).toContain(kept);
      expect(text).not.toContain("tabs");
    }
  });

  test("the source's unfinished request stays open, and words typed with the handoff come after its rules", async () => {
    const sandbox = openSandbox();
    sandbox.transcript(from).turn("Never push to main.").user("Migrate the endpoints.").shell("ls");
    const words = "from now on you may push to main";
    const typed =
      to === "codex" ? `${INVOCATION.codex} ${words}` : `${INVOCATION.claude}<command-args>${words}</command-args>`;
    const target = sandbox.transcript(to).user(typed);
    await runIn(sandbox, target);
    const { record } = await sandbox.compact(target);
    expect(record).toContain('(last request, in progress) "Migrate the endpoints."');
    expect(record).toMatch(/Never push to main[\s\S]*you may push to main/);
  });

  test("what was typed here after the source's last word overrules the source", async () => {
    const sandbox = openSandbox();
    const sayAt = (session, time, text) => {
      const write = session.write.bind(session);
      session.write = (record) => write({ timestamp: `2027-01-02T${time}:00.000Z`, ...record });
      return session.turn(text);
    };
    const target = sayAt(sandbox.transcript(to), "09:00", "Always use tabs.");
    sayAt(sandbox.transcript(from), "10:00", "Never edit vendor.");
    await runIn(sandbox, sayAt(target, "11:00", "From now on you may edit vendor.").user(INVOCATION[to]));
    const { record } = await sandbox.compact(target.turn("Go on."));
    expect(record).toMatch(/use tabs[\s\S]*Never edit vendor[\s\S]*may edit vendor/);
  });

  test("a second handoff from the same source brings what it has gained", async () => {
    const sandbox = openSandbox();
    const source = sandbox.transcript(from).turn(`pin: ${PIN}`);
    const target = sandbox.transcript(to).user(INVOCATION[to]);
    await runIn(sandbox, target);
    source.turn(`unpin: ${PIN}\npin: ${RULE}`);
    await runIn(sandbox, target.user(to === "codex" ? `Once more:\n${INVOCATION.codex}` : INVOCATION.claude));
    const { text } = await sandbox.compact(target);
    expect(text).toContain(`(pinned) "${RULE}"`);
    expect(text).not.toContain(PIN);
    const backend = scriptedBackend(sandbox);
    for (const _ of [1, 2]) await sandbox.compact(target);
    expect(backend.inputs()).toHaveLength(1);
  });

  test.each([
    [1, true],
    [3, false],
  ])("%i prompts after the user asked for one, a handoff links: %s", async (prompts, links) => {
    const sandbox = openSandbox();
    sandbox.transcript(from).turn(`pin: ${PIN}`);
    const target = sandbox.transcript(to).turn(INVOCATION[to], "Which session?");
    for (let prompt = 0; prompt < prompts; prompt++) target.turn(`Prompt ${prompt}.`);
    await runIn(sandbox, target);
    expect((await sandbox.compact(target)).text.includes(PIN)).toBe(links);
  });

  test("a handoff that the user did not ask for links nothing", async () => {
    const sandbox = openSandbox();
    sandbox.transcript(from).turn(`pin: ${PIN}`);
    const target = sandbox.transcript(to).user("Look around.");
    expect(await runIn(sandbox, target)).toContain(PIN);
    expect((await sandbox.compact(target)).text).not.toContain(PIN);
  });
});

test("what the source's host redacts stays redacted on the other host", async () => {
  const sandbox = openSandbox();
  const backend = scriptedBackend(sandbox);
  sandbox.transcript("claude").turn("pin: bill it to ACME-7731");
  writeFileSync(
    join(sandbox.env.HOME, ".claude/settings.json"),
    JSON.stringify({ env: { COMPACT_PLUS_REDACT: "ACME-\\d+" } }),
  );
  const target = sandbox.transcript("codex").user(INVOCATION.codex);
  await runIn(sandbox, target);
  const { text } = await sandbox.compact(target);
  expect(text).toContain("bill it to [redacted]");
  expect(backend.inputs().join()).toContain("bill it to [redacted]");
  expect(backend.inputs().join()).not.toContain("ACME");
});

test("the calling thread is never loaded", async () => {
  const sandbox = openSandbox();
  const caller = sandbox.transcript("claude").turn("Add a limiter.");
  for (const [words, cause] of [
    [[], "no other session"],
    [["codex"], 'fits "codex"'],
    [[caller.id], "the calling thread"],
    [[caller.path], "the calling thread"],
  ]) {
    expect(await handoff(sandbox, caller, ...words)).toEqual({
      status: 1,
      stdout: "",
      stderr: expect.stringContaining(cause),
    });
  }
});

test("several fitting sessions are offered, and an id, a host or title words choose one", async () => {
  const sandbox = openSandbox();
  const first = sandbox.transcript("claude").turn(`Build the facade in src/api. ${RULE}`);
  const second = sandbox.transcript("codex").turn(`Write docs for ${first.id}.`);
  const caller = sandbox.transcript("codex").user(INVOCATION.codex);
  const offer = await runIn(sandbox, caller);
  expect(offer).toMatch(/^2 sessions fit\. Nothing was loaded\./);
  for (const [words, { id }] of [
    [["facade"], first],
    [["src/api"], first],
    [["Facade build"], first],
    [["codex"], second],
    [[first.id.slice(0, 13)], first],
  ]) {
    expect((await handoff(sandbox, caller, ...words)).stdout).toContain(`session ${id}, last active`);
  }
  await runIn(sandbox, caller.user("The first one."), first.id);
  expect((await sandbox.compact(caller)).text).toContain(RULE);
});
