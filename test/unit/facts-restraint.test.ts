import { describe, expect, test } from "vitest";
import { rankCommands } from "../../src/briefing/commands.ts";
import { causeOf } from "../../src/ledger/cause.ts";
import { afterCommands } from "../support/commands.mjs";
import { endAgent, startAgent, startShell } from "../support/jobs.mjs";
import { read, sandboxes } from "../support/reading.mjs";
import { HOSTS } from "../support/sandbox.mjs";

const open = sandboxes();

describe.each(HOSTS)("on %s", (host) => {
  const start = () => open().transcript(host).user("Go.");
  const after = (...runs) => afterCommands(open().transcript(host), runs);
  const failure = (...runs) => after(...runs).facts("Failed Attempts")[0];

  test.each([
    ["python3 -c 'import a'", "python3 -c 'print(1)'"],
    ["node --input-type=module -e 'a()'", "node --input-type=module -e 'b()'"],
    ["ssh -i key -o A=b me@box 'compose ps'", "ssh -i key -o A=b me@box 'ls'"],
  ])("nothing is said of what became of `%s` when `%s` passes", (first, second) => {
    expect(failure([first, "it broke", 1], [second])).toMatch(/output «it broke»$/);
  });

  test("a commit for a later request is no second try", () => {
    const transcript = start().shell("git add docs && git commit -m a", "docs is ignored", 1).user("Leave it. Go on.");
    for (let step = 0; step < 10; step++) transcript.shell("ls");
    const { facts } = read(transcript.shell("git commit -m b", "[main 1234567] b"));
    expect(facts("Failed Attempts")[0]).toMatch(/; no passing rerun seen$/);
  });

  test.each([
    ["node /srv/a/compare.js", 'D=/srv/a; node "$D/compare.js"', true],
    ["golangci-lint run", "/opt/go/golangci-lint run", true],
    ["go test ./a ./b", "cd src && go test ./b ./a", true],
    ["go test ./a/util", "go test ./b/util", false],
    ["go test ./...", "cd tools && go test ./...", false],
    ["copy a b", "copy b a", false],
    ["mise run test:ci", "mise run test", false],
  ])("`%s` may be resolved by `%s`: %s", (first, second, hinted) => {
    expect(failure([first, "it broke", 1], [second]).includes("maybe resolved")).toBe(hinted);
  });

  test("a rerun of one of several suspects is told", () => {
    expect(failure(["eslint . && tsc", "", 1], ["tsc"])).toMatch(/; a rerun seen of only a part$/);
  });

  test("a cause that another check may have printed is the line's", () => {
    expect(failure(["eslint .; tsc", "a.js:1:1: unused", 1])).toMatch(/^A line with `tsc` failed/);
  });

  test("a search whose complaint was thrown away has no cause", () => {
    expect(failure(["rg todo a b 2>/dev/null", "a:3: no such todo", 2])).toMatch(/failed with exit 2$/);
  });

  test("checks that are pending have not failed, and a pull request that exists needs no rerun", () => {
    expect(after(["gh pr checks 7", "Build\tpending", 8]).failures).toEqual([]);
    const exists = 'a pull request for branch "a" into branch "main" already exists:\nhttps://x.test/pull/7';
    expect(failure(["gh pr create --fill", exists, 1])).toMatch(/already exists: https:\/\/x.test\/pull\/7»$/);
  });

  test("a filter that matched no test in any package has passed nothing", () => {
    const none = "PASS\nok  \tapp/a\t0.1s [no tests to run]\n";
    expect(after(["go test ./a ./b -run X", none + none]).checks).toEqual({});
    expect(after(["go test ./a ./b -run X", `ok  \tapp/b\t0.1s\n${none}`]).checks).not.toEqual({});
  });

  test("a failed check says that edits followed", () => {
    const transcript = start().shell("npm test", "1 failed", 1);
    expect(read(transcript).facts("Recovery Notes")).toEqual(["`npm test` FAILED"]);
    transcript.edit(`${transcript.cwd}/a.js`);
    expect(read(transcript).facts("Recovery Notes")).toEqual(["`npm test` FAILED; edits followed"]);
  });

  test("the commands of one line keep their order", () => {
    const { others } = rankCommands(after(["git stash && git stash pop --index"]).ledger);
    const [first, second] = ["stash`", "--index`"].map((end) => others.find(({ text }) => text.endsWith(end)).order);
    expect(first).toBeLessThan(second);
  });

  test("a checkout that updated a path discarded its uncommitted edits", () => {
    const transcript = start();
    transcript.edit(`${transcript.cwd}/a.js`).shell("git checkout a.js", "Switched to branch 'a.js'");
    expect(read(transcript).facts("Editing Files")).toContain("a.js");
    transcript.shell("git checkout a.js", "Updated 1 path from the index");
    expect(read(transcript).facts("Editing Files")).toContain("a.js (uncommitted edits discarded)");
  });

  test("a subagent that gave up is quoted", () => {
    const transcript = start();
    const reports = { a1: "I am blocked.", a2: "Done.", a3: "Done." };
    for (const [id, report] of Object.entries(reports)) endAgent(startAgent(transcript, id, "Do it"), id, report);
    expect(read(transcript).facts("Worker Topology").slice(1)).toEqual([
      "Subagent a2, finished: Do it",
      "Subagent a1, finished: Do it; its report began «I am blocked.»",
    ]);
  });
});

test.each([
  ["HTTP 401: Bad credentials\nTry authenticating with: gh auth login", "HTTP 401: Bad credentials"],
  ["a_test.go:6: Verify no change\na_test.go:9: could not find it", "a_test.go:9: could not find it"],
])("the cause in %j is %j", (output, cause) => {
  expect(causeOf(output)).toBe(cause);
});

test("the host's footer is no subagent's report", () => {
  const footer = "agentId: a1 (for resuming)\n<usage>total_tokens: 5</usage>";
  const transcript = open().transcript("claude").tool("Agent", { description: "Do it" }, footer);
  expect(read(transcript).facts("Worker Topology")).toEqual(["Subagent a1, finished: Do it"]);
});

test("a skill is not taken for a plugin's of the same short name", () => {
  const transcript = open().transcript("claude").user("Go.").tool("Skill", { skill: "kit:review" });
  transcript.user("Now the other.").tool("Skill", { skill: "review" });
  expect(read(transcript).facts("Skills Invoked")).toEqual(["review", "kit:review"]);
});

test("a job whose end Codex may never record is not waited for once it is started again", () => {
  const transcript = open().transcript("codex", { meta: { history_mode: undefined } });
  startShell(startShell(transcript, "71", "review --all"), "72", "review --all");
  expect(read(transcript).ledger.workers).toMatchObject([{ id: "72" }]);
});
