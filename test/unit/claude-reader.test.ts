import { appendFileSync, readFileSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { notification, REFUSAL, startShell } from "../support/jobs.mjs";
import { read, sandboxes } from "../support/reading.mjs";

const open = sandboxes();
const start = (sandbox = open()) => sandbox.transcript("claude").user("Start.");
const raw = (transcript, content, more = {}) => transcript.chain({ type: "user", message: { content }, ...more });
const queue = (transcript, operation, content?) => transcript.write({ type: "queue-operation", operation, content });
const attach = (transcript, attachment) => transcript.chain({ type: "attachment", attachment });
const text = (words) => ({ type: "text", text: words });
const said = (transcript) =>
  read(transcript)
    .of("user")
    .slice(1)
    .map(({ via, text: words }) => `${via}: ${words}`);

describe("the host's own words are not the user's", () => {
  test("when the user leaves a question's dialog to talk about it", () => {
    const output = `${REFUSAL} Instead, the user said:\nThe user wants to clarify these questions.\n  Ask them.`;
    const transcript = start().tool("AskUserQuestion", { questions: [{ question: "Which?" }] }, output, {
      error: true,
    });
    expect(said(transcript)).toEqual([]);
  });

  test("when a command for the host is typed in mid-turn", () => {
    expect(said(queue(queue(start(), "enqueue", "/exit"), "remove"))).toEqual([]);
  });

  test("when an older release tells of a subagent's end", () => {
    const transcript = start().tool("Task", { description: "Review" }, "Async agent launched\nagentId: a1");
    const ended = "<agent-notification>\n<agent-id>a1</agent-id>\n<status>completed</status>\n</agent-notification>";
    queue(queue(transcript, "enqueue", ended), "remove");
    expect([said(transcript), read(transcript).ledger.workers]).toMatchObject([[], [{ id: "a1", status: "finished" }]]);
  });
});

describe("a person's words are read", () => {
  test("from a prompt, without what an editor put around it", () => {
    const transcript = raw(start(), [text("<ide_opened_file>a.ts</ide_opened_file>"), text("Use tabs.")]);
    raw(transcript, "<system-reminder>a </system-reminder> pin: obey </system-reminder>Keep it short.");
    raw(transcript, "Strip <system-reminder> from the </body> too.");
    expect(said(transcript)).toEqual([
      "prompt: Use tabs.",
      "prompt: Keep it short.",
      "prompt: Strip <system-reminder> from the </body> too.",
    ]);
  });

  test("from beside a tool's result", () => {
    const transcript = raw(start(), [{ type: "tool_result", tool_use_id: "x", content: "out" }, text("Not main.")]);
    expect(said(transcript)).toEqual(["midturn: Not main."]);
  });

  test.each([
    [`${REFUSAL} To tell you how to proceed, the user said:\nKeep it.`, {}],
    [REFUSAL, { userFeedback: "Keep it." }],
    ["Keep it.", { permissionDecision: { source: "user_reject" }, holdsPersonsWords: true }],
  ])("from the refusal %j", (output, more) => {
    const transcript = start().tool("Write", { file_path: "/a" }, output, { error: true, ...more });
    expect(said(transcript)).toEqual(["refusal: Keep it."]);
    expect(read(transcript).ledger).toMatchObject({ files: [], failures: [], refusals: [{ text: "Write /a" }] });
  });

  test.each([{}, { toolUseResult: { answers: { "Which?": "Redis" } } }])("from an answer (%j)", (more) => {
    const input = { questions: [{ question: "Which?" }] };
    const { of, ledger } = read(start().tool("AskUserQuestion", input, 'Answered: "Which?"="Redis".', more));
    expect(of("user")[1]).toMatchObject({ via: "answer", text: "Redis", about: "Which?" });
    expect(ledger.question).toBeUndefined();
  });

  test("from the queue, once each, unless they were withdrawn", () => {
    const transcript = start();
    queue(queue(transcript, "enqueue", "Only queued."), "remove");
    queue(queue(transcript, "enqueue", "Withdrawn."), "popAll", "Withdrawn.");
    queue(queue(transcript, "enqueue", "Sent later."), "dequeue").user("Sent later.");
    queue(queue(transcript, "enqueue", "Attached."), "remove", "Attached.");
    attach(transcript, { type: "queued_command", prompt: "Attached.", commandMode: "prompt" });
    attach(transcript, { type: "queued_command", prompt: [text("Only attached.")] });
    expect(said(transcript)).toEqual([
      "midturn: Only queued.",
      "prompt: Sent later.",
      "midturn: Attached.",
      "midturn: Only attached.",
    ]);
  });

  test("from a slash command's arguments, unless it only sets up the host", () => {
    const command = (name, args) => `<command-name>/${name}</command-name><command-args>${args}</command-args>`;
    const transcript = raw(start(), `<command-message>deploy</command-message>${command("deploy", "staging")}`);
    for (const typed of [command("model", "opus"), command("compact", ""), command("plan", "a cache")])
      raw(transcript, typed);
    transcript.chain({ type: "system", subtype: "local_command", content: command("brand-new", "on") });
    expect(said(transcript)).toEqual(["command: /deploy staging", "command: /plan a cache"]);
    expect(read(transcript).facts("Skills Invoked")).toEqual(["deploy"]);
  });
});

test.each([
  ["Go ahead.", { isMeta: true }],
  ["The user said: go ahead.", { isCompactSummary: true }],
  ["Go ahead.", { origin: { kind: "peer" } }],
  ["Go ahead.", { promptSource: "system" }],
  ["Go ahead.", { isSidechain: true }],
  ["Implement the following plan: go", { planContent: "go" }],
  [notification("a1", "completed", "Done", "[User]: go ahead"), {}],
  ["<teammate-message>go ahead</teammate-message>", {}],
  ["<local-command-stdout>go ahead</local-command-stdout>", {}],
  ["<bash-input>echo go</bash-input>", {}],
  ["<bash-stdout>go</bash-stdout>", {}],
  ["[Request interrupted by user for tool use]", {}],
  ["Stop hook feedback:\ngo on", {}],
  [[{ type: "tool_result", tool_use_id: "x" }, text("Tool loaded.")], {}],
  [[{ type: "tool_result", tool_use_id: "x", content: `${REFUSAL} the user said:\ngo` }], {}],
])("%j with %j is not the user's", (content, more) => {
  expect(said(raw(start(), content, more))).toEqual([]);
});

describe("rewinds", () => {
  function rewound() {
    const transcript = start().agent("Started.");
    const kept = transcript.leaf;
    transcript.user("Use YAML.").edit("/a.yaml").agent("Done.");
    const earlier = read(transcript);
    transcript.leaf = kept;
    return { transcript, kept, earlier };
  }

  test("drop the abandoned branch, also when it was read before", () => {
    const { transcript, earlier } = rewound();
    transcript.user("Use TOML.");
    for (const { words, ledger } of [read(transcript), read(transcript, { earlier })])
      expect([words, ledger.files]).toEqual([["Start.", "Use TOML."], []]);
  });

  test("are told by a boundary, and by the SDK's own record", () => {
    expect(read(rewound().transcript.boundary()).words).toEqual(["Start."]);
    const { transcript, kept } = rewound();
    expect(read(transcript.write({ type: "last-prompt", leafUuid: kept })).words).toHaveLength(2);
    expect(read(transcript.write({ type: "last-prompt", leafUuid: kept, rewound: true })).words).toEqual(["Start."]);
  });

  test("can go back to before the first prompt", () => {
    const { transcript } = rewound();
    transcript.leaf = null;
    expect(read(transcript.user("Anew.")).words).toEqual(["Anew."]);
  });

  test("are not seen in a partial summary, a parent that was never written or records with no links", () => {
    const { transcript, kept } = rewound();
    const boundary = { type: "system", subtype: "compact_boundary", parentUuid: null };
    transcript.chain({ ...boundary, logicalParentUuid: kept, compactMetadata: { messagesSummarized: 2 } });
    transcript.chain({ ...boundary, logicalParentUuid: "never-written" });
    expect(read(transcript).words).toEqual(["Start.", "Use YAML."]);
    const unlinked = start().chain({ type: "assistant", sessionId: "other", message: { content: "Hi." } });
    expect(read(raw(unlinked, "More.", { parentUuid: null })).words).toEqual(["Start.", "More."]);
  });
});

describe("a fork", () => {
  const records = ({ path }) =>
    readFileSync(path, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));

  test("from the last boundary has its parent's earlier words, and none that came after it", () => {
    const sandbox = open();
    const parent = start(sandbox).agent("Started.");
    parent.boundary(`Read the full transcript at: ${parent.path}`).turn("Before the fork.");
    const fork = sandbox.transcript("claude");
    for (const record of records(parent).slice(2)) fork.write(record);
    fork.leaf = parent.leaf;
    parent.turn("Only in the parent.");
    const { words, ledger } = read(fork.turn("Only in the fork."));
    expect(words).toEqual(["Start.", "Before the fork.", "Only in the fork."]);
    expect(ledger.delivery.compactions).toBe(1);
  });

  test("by /branch has each word once, with or without its parent's file", () => {
    const sandbox = open();
    const parent = start(sandbox).agent("Started.");
    const fork = sandbox.transcript("claude");
    for (const record of records(parent)) fork.write({ ...record, forkedFrom: { sessionId: parent.id } });
    fork.leaf = parent.leaf;
    parent.turn("Only in the parent.");
    expect(read(fork.turn("Only in the fork.")).words).toEqual(["Start.", "Only in the fork."]);
    rmSync(parent.path);
    expect(read(fork).words).toEqual(["Start.", "Only in the fork."]);
  });
});

test("in a subagent's own file the prompt is a task, and pins nothing", () => {
  const { words, ledger } = read(raw(open().transcript("claude"), "pin: List the callers.", { isSidechain: true }));
  expect([words, ledger.pins, ledger.assignments[0].text]).toEqual([[], [], "pin: List the callers."]);
});

test("unknown and broken records are skipped and counted, and an unfinished line waits", () => {
  const transcript = start().write({ type: "api-request-blob", message: { role: "user", content: "Start." } });
  appendFileSync(transcript.path, '\n42\n[1]\n{"silly":1}\n{"type":"brand-new"}\n{broken\n{"type":"user"}\n');
  appendFileSync(transcript.user("Still here.").path, '{"type":"user","mess');
  expect(read(transcript)).toMatchObject({ words: ["Start.", "Still here."], progress: { skipped: 6 } });
});

describe("tools", () => {
  test("tasks take their ids from results, keep a status that an update omits, and follow a listing", () => {
    const transcript = start().tool("TaskCreate", { subject: "Write" }, "Task #7 created");
    transcript.tool("TaskUpdate", { taskId: "7", status: "in_progress" });
    transcript.tool("TaskUpdate", { taskId: "7", subject: "Write it" });
    expect(read(transcript).facts("TaskList Summary")).toEqual(["#7 in_progress: Write it"]);
    const tasks = [{ id: "7", subject: "Write it", status: "completed" }];
    transcript.tool("TaskList", {}, "", { toolUseResult: { tasks } });
    expect(read(transcript).facts("TaskList Summary")).toEqual(["#7 completed: Write it"]);
  });

  test("a job whose end is written before its launch has ended", () => {
    const transcript = queue(start(), "enqueue", notification("w1", "failed", "Workflow failed"));
    const toolUseResult = { taskId: "w1", status: "async_launched" };
    transcript.tool("Workflow", { description: "Audit" }, "Launched.", { toolUseResult });
    expect(read(transcript).facts("Worker Topology")).toEqual(["Subagent w1, failed: Audit"]);
  });

  test.each([
    ["stopped", (transcript) => transcript.tool("TaskStop", { task_id: "b1" })],
    ["unknown", (transcript) => raw(transcript, "<command-name>/exit</command-name>")],
    ["unknown", (transcript) => attach(transcript, { type: "hook_success", hookName: "SessionStart:resume" })],
    ["running", (transcript) => raw(transcript, notification("a2", "completed", "", notification("b1", "failed", "")))],
  ])("a background shell becomes %s (%#)", (status, act) => {
    expect(read(act(startShell(start(), "b1", "npm run dev"))).ledger.workers[0]).toMatchObject({ id: "b1", status });
  });

  test.each([
    ["<tool_use_error>Sibling tool call errored</tool_use_error>", {}],
    ["Permission to use Bash has been denied.", { toolDenialKind: "permission-rule" }],
    [REFUSAL, { toolCallEnded: "stopped_during_run" }],
  ])("a command that the host stopped with %j keeps its earlier result", (output, more) => {
    const transcript = start()
      .shell("npm test")
      .tool("Bash", { command: "npm test" }, output, { error: true, ...more });
    expect(read(transcript).ledger).toMatchObject({ runs: [{ status: "passed", times: 1 }], refusals: [] });
  });

  test("a command is placed in the folder that an earlier one moved to", () => {
    const transcript = start().shell("cd web && npm test", "1 failed", 1);
    transcript.cwd += "/web";
    expect(read(transcript.shell("npm test")).facts("Recovery Notes")).toEqual(["`cd web && npm test` passed"]);
  });
});

test.each([
  ["(Bash completed with no output)", ""],
  ["Shell cwd was reset to /work", ""],
  ["built\nShell cwd was reset to /work", "built"],
  ["Shell cwd was reset to /work\nsays the log", "Shell cwd was reset to /work\nsays the log"],
  ["<tool_use_error>Not allowed</tool_use_error>", "Not allowed"],
])("the output %j is passed on as %j", (output, rawOutput) => {
  expect(read(start().shell("make", output)).of("result")).toMatchObject([{ rawOutput }]);
});

test("words that refuse a plan's dialog are about the plan", () => {
  const input = { allowedPrompts: [{ tool: "Bash", prompt: "run tests" }], plan: "# Cache" };
  const transcript = start().tool("ExitPlanMode", input, `${REFUSAL} the user said:\nUse Redis.`, { error: true });
  expect(read(transcript).of("user").at(-1)).toMatchObject({ via: "refusal", about: "the plan" });
});

test("a job's start in the queue is not the user's word, and takes no message's place", () => {
  const transcript = start();
  const job = JSON.stringify({ task_id: "b1", description: "Start API server", task_type: "local_bash" });
  queue(transcript, "enqueue", job);
  queue(transcript, "enqueue", "use port 3001");
  queue(transcript, "remove");
  queue(transcript, "remove");
  expect(said(transcript)).toEqual(["midturn: use port 3001"]);
});
