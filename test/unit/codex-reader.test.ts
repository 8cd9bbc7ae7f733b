import { appendFileSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, expect, test } from "vitest";
import { startShell } from "../support/jobs.mjs";
import { read, sandboxes } from "../support/reading.mjs";

const open = sandboxes();
const LEGACY = { history_mode: undefined };
const start = (meta = {}, sandbox = open()) => sandbox.transcript("codex", { meta });
const unlabelled = (transcript, ...texts) =>
  transcript.item({ type: "message", role: "user", content: texts.map((text) => ({ type: "input_text", text })) });
const legacyPrompt = (transcript, message) => unlabelled(transcript, message).event({ type: "user_message", message });
const script = (transcript, code, printed, item = undefined) =>
  transcript.tool(
    "exec",
    code,
    [{ text: "Script completed\nWall time 1 seconds\nOutput:\n" }, { text: printed }],
    item,
  );

describe("a person's words", () => {
  test("count once though they are written twice, and twice when typed twice", () => {
    const transcript = start().user("yes").user("yes").user("<div> is wrong here");
    transcript.write({ type: "compacted", payload: { replacement_history: [{ role: "user", content: "yes" }] } });
    expect(read(transcript).words).toEqual(["yes", "yes", "<div> is wrong here"]);
  });

  test("are told from the host's in a legacy rollout, block by block", () => {
    const transcript = unlabelled(start(LEGACY), "# AGENTS.md instructions for /a", "<environment_context>x");
    unlabelled(transcript, "<turn_aborted>x</turn_aborted>");
    legacyPrompt(transcript, "# Context from my IDE setup:\n## Open tabs\n## My request for Codex:\nUse tabs.");
    expect(read(transcript).words).toEqual(["Use tabs."]);
  });

  test.each(["agents_md.instructions", "goal.internal_context", "shell.user_command", "unknown"])(
    "do not include a part labelled %s",
    (kind) => expect(read(start().message("user", "Go ahead.", kind)).words).toEqual([]),
  );

  test.each([true, false])("include an answer to a question, once (verified: %s)", (verified) => {
    const asked = JSON.stringify({ questions: [{ id: "db", question: "Which?" }] });
    const transcript = start().item({
      type: "function_call",
      name: "request_user_input",
      call_id: "c",
      arguments: asked,
    });
    const questions = [{ question: "Which?\nRedis: fast", answer: "Redis" }];
    if (verified)
      transcript.write({ type: "retained_context", payload: { type: "verified_answer", call_id: "c", questions } });
    transcript.item({ type: "function_call_output", call_id: "c", output: '{"answers":{"db":{"answers":["Redis"]}}}' });
    expect(read(transcript).of("user")).toMatchObject([{ via: "answer", text: "Redis", about: "Which?" }]);
  });

  test("go with the turns that an older version rolled back", () => {
    const transcript = start(LEGACY);
    for (const prompt of ["One.", "Two.", "Three."]) legacyPrompt(transcript, prompt);
    legacyPrompt(transcript.event({ type: "thread_rolled_back", num_turns: 2 }), "Four.");
    expect(read(transcript).words).toEqual(["One.", "Four."]);
  });
});

test("the agent's words leave out the app's buttons and the host's summary", () => {
  const transcript = start().agent("Pushed.\n::git-push{cwd=a}");
  const payload = { type: "message", role: "assistant", content: [{ text: "Summary." }] };
  transcript.write({ type: "response_item", payload, metadata: { compaction_output: true } });
  expect(read(transcript).of("agent")).toEqual([{ kind: "agent", text: "Pushed.", final: true }]);
});

describe("code mode", () => {
  const RUN = 'const r = await tools.exec_command({cmd: "npm test"});';

  test("takes a command's result and folder from its item, once", () => {
    const transcript = start();
    const item = { id: "ex1", type: "CommandExecution", command: ["bash", "-lc", "npm test"], exit_code: 1 };
    script(transcript, `${RUN} text(r.output)`, "", { ...item, cwd: `file://${encodeURI(transcript.cwd)}/web` });
    expect(read(transcript).ledger.runs).toMatchObject([{ command: "cd web && npm test", status: "failed", times: 1 }]);
  });

  test.each([
    ["text(r)", '{"exit_code":0,"output":""}', "passed"],
    ['text(r.output); text("exit=" + r.exit_code)', "boom\nexit=2", "failed"],
    ["text(r.output)", "Exit code: 0", "unseen"],
    ["text(r.output)", "the upload was rejected by user", "unseen"],
  ])("with no item, `%s` printing %j leaves it %s", (code, printed, status) => {
    expect(read(script(start(LEGACY), RUN + code, printed)).ledger).toMatchObject({ runs: [{ status }], refusals: [] });
  });

  describe("with several calls in a script", () => {
    const BOTH = `await Promise.all([tools.exec_command({cmd: "make"}), tools.exec_command({cmd: "npm test", workdir: "/web"})])`;
    const batch = (transcript, code, ...results) =>
      transcript.tool("exec", code, [
        { text: "Script completed\nOutput:\n" },
        ...results.map((result) => ({ text: JSON.stringify({ output: "", ...result }) })),
      ]);
    const runs = (transcript) => read(transcript).ledger.runs.map(({ command, status }) => `${command} ${status}`);

    test("gives each its own result, also under a later poll", () => {
      const transcript = batch(start(LEGACY), `(${BOTH}).forEach(text)`, { session_id: 1 }, { session_id: 2 });
      const polls = "text(await tools.write_stdin({session_id: 2})); text(await tools.write_stdin({session_id: 1}))";
      expect(runs(batch(transcript, polls, { exit_code: 1 }, { exit_code: 0 }))).toEqual([
        "cd /web && npm test failed",
        "make passed",
      ]);
    });

    test("gives none a result that may be another's", () => {
      const results = [{ exit_code: 1 }, { exit_code: 0 }];
      expect(runs(batch(start(LEGACY), `(${BOTH}).reverse().forEach(text)`, ...results)).join()).not.toMatch(
        /passed|failed/,
      );
      expect(runs(batch(start(LEGACY), `text((${BOTH})[1])`, results[0])).join()).not.toMatch(/passed|failed/);
    });
  });

  test("follows a script that outlives its call", () => {
    const transcript = start(LEGACY).tool("exec", `${RUN} text(r)`, "Script running with cell ID 4\nOutput:\n");
    transcript.tool("wait", { cell_id: "4" }, 'Script completed\nOutput:\n{"exit_code":1,"output":"Error: no"}');
    expect(read(transcript).ledger.failures).toMatchObject([{ what: "npm test", cause: "Error: no" }]);
  });

  test("a script that threw is a slip, and the host's label is not its cause", () => {
    const transcript = start().tool("exec", "text(a)", "Script failed\nOutput:\nScript error:\na is unknown");
    expect(read(transcript).ledger.failures).toMatchObject([{ minor: true, cause: "a is unknown" }]);
  });

  test("a patch that missed is forgotten once one of its files is changed, whatever its name", () => {
    const patch = "*** Begin Patch\n*** Update File: a.ts\n@@\n*** Update File: b, c.md\n@@";
    const transcript = start().tool("apply_patch", patch, "apply_patch verification failed: no such lines");
    expect(read(transcript).ledger.failures).toHaveLength(1);
    expect(read(transcript.edit(`${transcript.cwd}/b, c.md`)).ledger.failures).toEqual([]);
  });

  test("reads tasks from the script, and edits from their events alone", () => {
    const transcript = script(start(), "tools.update_plan({plan: [{step: 'Write', status: 'pending'}]})", "{}");
    const missed = "Script failed\nOutput:\nScript error:\napply_patch verification failed: no such lines";
    transcript.tool("exec", 'tools.apply_patch("*** Begin Patch\\n*** Update File: /a.ts\\n@@")', missed);
    expect(read(transcript).ledger).toMatchObject({ files: [], failures: [{ what: "apply_patch /a.ts" }] });
    transcript.event({ type: "patch_apply_end", success: false, changes: { "/no.ts": { type: "add" } } });
    transcript.event({ type: "patch_apply_end", success: true, changes: { "/a.ts": { move_path: "/b.ts" } } });
    const { facts } = read(transcript);
    expect(facts("Editing Files")).toEqual(["/b.ts", "/a.ts (deleted)"]);
    expect(facts("TaskList Summary")).toEqual(["#1 pending: Write"]);
  });
});

describe("a legacy rollout", () => {
  test.each([
    "Process exited with code 2\nOutput:\nboom",
    "Exit code: 2\nOutput:\nboom",
    '{"output":"boom","metadata":{"exit_code":2}}',
  ])("gives the exit status in %j", (output) => {
    const transcript = start(LEGACY).tool("shell", { command: ["bash", "-lc", "make"] }, output);
    expect(read(transcript).ledger.failures).toMatchObject([{ what: "make", exit: 2, cause: "boom" }]);
  });

  test("ends a long command under a later poll, and counts its failure once", () => {
    const first = "Process running with session ID 9\nOutput:\na.go:1:1: undefined: x";
    const transcript = start(LEGACY).tool("exec_command", { cmd: "go test ./..." }, first);
    transcript.tool("write_stdin", { session_id: 9 }, "Process exited with code 1\nOutput:\nFAIL");
    expect(read(transcript).ledger).toMatchObject({
      workers: [{ id: "9", status: "failed" }],
      failures: [{ exit: 1, times: 1, cause: "a.go:1:1: undefined: x" }],
    });
  });

  test("does not believe that a check nobody polled still runs, but a server may", () => {
    const statuses = (transcript) => read(transcript).ledger.workers.map(({ status }) => status);
    const transcript = start(LEGACY);
    for (const [id, command] of ["go test ./a", "git push", "npm run dev"].entries())
      startShell(transcript, id, command);
    transcript.tool("exec_command", { cmd: "go test ./..." }, "Process exited with code 0\nOutput:\n");
    expect(statuses(transcript)).toEqual(["unknown", "running", "running"]);
    expect(statuses(transcript.endTurn())).toEqual(["unknown", "unknown", "running"]);
  });

  test("believes any other job for three turns after it was last seen, and a server for good", () => {
    const transcript = start(LEGACY);
    const statuses = () => read(transcript).ledger.workers.map(({ id, status }) => `${id} ${status}`);
    for (const [id, command] of ["tracker sync 2>/dev/null", "./import.sh", "uvicorn app:api"].entries())
      startShell(transcript, id, command);
    transcript.endTurn().turn("And?").user("Look again.");
    expect(statuses()).toEqual(["0 running", "1 running", "2 running"]);
    transcript.tool("write_stdin", { session_id: 1 }, "Process running with session ID 1\nOutput:\n").endTurn();
    expect(statuses().sort()).toEqual(["0 unknown", "1 running", "2 running"]);
  });

  test("has the edits of a patch that went through the shell", () => {
    const command = ["apply_patch", "*** Begin Patch\n*** Add File: a.ts\n+x\n*** End Patch"];
    const transcript = start(LEGACY).tool("shell", { command }, "Success. Updated the following files:\nA a.ts\n");
    expect(read(transcript).facts("Editing Files")).toEqual(["a.ts (created)"]);
  });
});

test("a declined command is refused, and one that the host killed has not failed", () => {
  const transcript = start().shell("npm test", "", 137);
  transcript.tool(
    "exec_command",
    { cmd: "rm a" },
    'exec_command failed: CreateProcess { "Rejected(\\"rejected by user\\")" }',
  );
  transcript.completed({ type: "CommandExecution", command: ["rm", "b"], status: "declined" });
  expect(read(transcript).ledger).toMatchObject({
    runs: [],
    failures: [],
    refusals: [{ text: "exec_command rm a" }, { text: "exec_command rm b" }],
  });
});

test("a skill is listed once, whether it was named or its file was read", () => {
  const transcript = start().message("user", "<skill>\n<name>kit:save</name>", "skills.selected_skill_instructions");
  transcript.shell("cat /k/save/SKILL.md && sed -n 1,90p /k/ship/SKILL.md").shell("cat /k/gone/SKILL.md", "", 1);
  expect(read(transcript).facts("Skills Invoked")).toEqual(["ship", "kit:save"]);
});

describe("a history_base chain", () => {
  const base = ({ id, path }) => ({ history_base: { thread_id: id, end_byte_offset: statSync(path).size } });

  function chain() {
    const sandbox = open();
    const first = start({}, sandbox).turn("One.");
    const second = start(base(first), sandbox).turn("Two.");
    const third = start(base(second), sandbox).turn("Three.");
    for (const ancestor of [first, second]) ancestor.turn("Reverted.");
    return { sandbox, first, third };
  }

  /** A Zstandard frame of one stored block. */
  function zstd(bytes) {
    const header = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0xa0, 0, 0, 0, 0, 0, 0, 0]);
    header.writeUInt32LE(bytes.length, 5);
    header.writeUIntLE(bytes.length * 8 + 1, 9, 3);
    return Buffer.concat([header, bytes]);
  }

  test("is read from its start, without the reverted turns", () => {
    expect(read(chain().third).words).toEqual(["One.", "Two.", "Three."]);
  });

  test.each(["sessions/2026/12/31", "archived_sessions"])("reaches an ancestor compressed in %s", (place) => {
    const { sandbox, first, third } = chain();
    const folder = join(sandbox.root, ".codex", place);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${basename(first.path)}.zst`), zstd(readFileSync(first.path)));
    rmSync(first.path);
    expect(read(third).words).toEqual(["One.", "Two.", "Three."]);
  });

  test("names an ancestor that is gone, and keeps the rest", () => {
    const { first, third } = chain();
    rmSync(first.path);
    expect(read(third)).toMatchObject({
      words: ["Two.", "Three."],
      progress: { missing: [expect.stringContaining(first.id)] },
    });
  });
});

describe("a subagent", () => {
  const child = { id: "019d7e3d-0164-79d1-af76-000000000000", source: { subagent: { thread_spawn: { depth: 1 } } } };
  const turn = (turn_id) => ({ type: "event_msg", payload: { type: "task_started", turn_id } });

  test.each([
    ["an ordinal", { subagent_history_start_ordinal: 9 }, { type: "turn_context", ordinal: 9 }],
    ["a notice", {}, { type: "response_item", payload: { output: "You are the newly spawned agent." } }],
    ["a turn that began after it", {}, turn("019d7e3d-018b-70c0-afd0-000000000000")],
  ])("that was forked has the user's words up to %s, and then its task", (_, meta, ownStart) => {
    const transcript = start({ ...child, ...meta }).start();
    transcript.write(turn("019d7d08-f1d2-78a1-ae52-000000000000")).user("Never push.").boundary();
    const { words, ledger } = read(transcript.write(ownStart).user("Review it."));
    expect(words).toEqual(["Never push."]);
    expect(ledger).toMatchObject({ assignments: [{ text: "Review it." }], delivery: { compactions: 0 } });
  });

  test("that was forked does not have its parent's tasks", () => {
    const plan = (step) => ["update_plan", { plan: [{ step, status: "pending" }] }, "Plan updated"];
    const transcript = start({ ...child, subagent_history_start_ordinal: 9 }).start();
    transcript.tool(...plan("Commit it")).write({ type: "turn_context", ordinal: 9 });
    expect(read(transcript).ledger.tasks).toEqual([]);
    expect(read(transcript.tool(...plan("Review it"))).ledger.tasks).toMatchObject([{ text: "Review it" }]);
  });

  test("takes mail from above as its task, and from below as a report", () => {
    const mail = (author, text) => ({ type: "agent_message", author, recipient: "/root/a", content: [{ text }] });
    const { events } = read(start(child).item(mail("/root", "Review it.")).item(mail("/root/a/b", "Go ahead.")));
    expect(events.slice(1).map(({ kind }) => kind)).toEqual(["assignment", "report"]);
  });

  test("that could not be spawned is no worker", () => {
    const transcript = start().tool("spawn_agent", { message: "Review." }, "collab spawn failed: thread limit reached");
    expect(read(transcript).ledger).toMatchObject({ workers: [], failures: [{ what: "spawn_agent Review." }] });
  });
});

test("bare items are read, and unknown or broken records are skipped and counted", () => {
  const transcript = start().write({ type: "message", role: "user", content: "Bare." }).item({ type: "reasoning" });
  appendFileSync(transcript.path, '\nnull\n{broken\n{"type":"brand_new"}\n{"type":"response_item","payload":7}\n');
  expect(read(transcript.start().user("Later."))).toMatchObject({
    words: ["Bare.", "Later."],
    progress: { skipped: 4 },
  });
});
