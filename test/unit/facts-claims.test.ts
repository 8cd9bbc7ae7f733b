import { describe, expect, test } from "vitest";
import { afterCommands } from "../support/commands.mjs";
import { REFUSAL, startShell } from "../support/jobs.mjs";
import { read, sandboxes } from "../support/reading.mjs";
import { HOSTS } from "../support/sandbox.mjs";

const open = sandboxes();
const FAILS = ["npm test", "1 failed", 1];

describe.each(HOSTS)("on %s", (host) => {
  const after = (...runs) => afterCommands(open().transcript(host), runs);

  test("a failure's count starts again after a pass", () => {
    expect(after(FAILS, FAILS, FAILS, ["npm test"], FAILS, FAILS).ledger.failures).toMatchObject([{ times: 2 }]);
  });

  test.each([
    ["true || npm test", "", 0],
    ["if test -f x; then npm test; fi", "", 0],
    ["./prepare && npm test | tail; echo end", "end", 0],
    ["./prepare && npm test | tail", "", 1],
    ["set -e; ./prepare; npm test | tail; ls", "", 1],
    ["go test ./api -run TestNone", "ok  \tapp/api\t0.1s [no tests to run]", 0],
    ["go test", "no Go files in /app", 1],
    ["go build ./docs/...", 'go: warning: "./docs/..." matched no packages', 0],
  ])("the check of `%s` may not have run, and is not listed", (...run) => {
    expect(after(run).checks).toEqual({});
  });

  test("an escaped quote in a script does not turn its words into files", () => {
    const { ledger } = after([`sed -i 's/a/the page'\\''s own words/' one.md`], ['sed -i "s/a/a \\"b c\\" d/" two.md']);
    expect(ledger.files.map(({ path }) => path.split("/").at(-1))).toEqual(["one.md", "two.md"]);
  });

  test("a formatter that mended files has not failed, and a count of no errors is no complaint", () => {
    expect(after(["npm run fmt | tail", "[warn] Code style issues fixed in 5 files."]).failures).toEqual([]);
    expect(after(["prose a.md", "2 errors", 1], ["prose a.md | tail", "0 errors"]).failures).toEqual(["untold"]);
  });

  test("markdownlint's errors and Prettier's all-clear are read behind a pipe", () => {
    const linted = ["npm run lint | tail", "docs/a.md:6:81 error MD013/line-length Line length"];
    expect(after(linted).checks).toEqual({ "npm run lint": "failed" });
    expect(after(linted, [linted[0], "All matched files use Prettier code style!"]).failures).toEqual(["unseen"]);
  });

  test("a script in the line that names a missing file is a slip", () => {
    const run = [`node -e "require('fs').readFileSync('a')"`, "Error: ENOENT: no such file or directory, open 'a'", 1];
    expect(after(run).failures).toEqual(["minor"]);
  });

  test("several suspects do not read as a typed line, nor as still passing", () => {
    const { facts, checks } = after(["cd web && tsc"], ["cd web && tsc && eslint .", "", 1]);
    expect(facts("Failed Attempts")[0]).toMatch(/^A line with `tsc`, `eslint \.` \(in web\) failed/);
    expect(checks).toEqual({});
  });

  test("a PowerShell line fails by its last program, and not by a cmdlet", () => {
    const line =
      "Set-Location site; npm run build | Select-String -Pattern 'SUCCESS|ERROR' | Select-Object -First 3; Remove-Item Env:MODE";
    const { ledger } = after([line, "[ERROR] no pages", 1], [line, "[SUCCESS] 4 pages\n[SUCCESS] 2 feeds"]);
    expect(ledger.failures).toMatchObject([{ what: "cd site && npm run build", rerun: { status: "unseen" } }]);
  });

  test("a check is not blamed for what a captured one printed", () => {
    expect(after(['sh build.sh; out=$(go test ./...); echo "$out"', "FAIL x/a"]).failures).toEqual([]);
  });

  test("a line that ends on the branch where its check ran set nothing aside", () => {
    expect(after(["git checkout mine && npm test; git checkout mine", "1 failed"]).failures).toEqual(["open"]);
  });

  test.each([
    ["vet: a/a_test.go:3:1: undefined: Open", "go test ./...", "similar"],
    ["vet: a/a_test.go:3:1: undefined: Open", "go build ./...", "open"],
    ["a/a.go:3:1: unreachable code", "go test ./...", "open"],
  ])("after go vet printed %j, `%s` leaves it %s", (output, next, status) => {
    const { failures, checks } = after(["go vet ./...", output, 1], [next]);
    expect([failures, "go vet ./..." in checks]).toEqual([[status], status === "open"]);
  });

  test.each([
    ["todo add milk --due=1", "unknown flag: --due", "todo add milk --by=1", "similar"],
    ["todo add milk --due=1", "unknown flag: --due", "todo add eggs --by=1", "minor"],
    ["todo add --list home", "Error: no title", "todo add milk --list home", "similar"],
    ["todo add --list home", "Error: no title", "todo add milk --list work", "open"],
  ])("`%s` (%s) and then `%s` is %s", (first, output, next, status) => {
    expect(after([first, output, 1], [next]).failures).toEqual([status]);
  });

  test.each([
    ["npm test", "Failed: 0\nCould not reach the registry", "Could not reach the registry"],
    ["rg Error lib src", "rg: lib: No such file\nsrc/a.ts:3: Error: expected one", "rg: lib: No such file"],
  ])("the cause of `%s` is no count of nothing and no match", (line, output, cause) => {
    expect(after([line, output, 2]).ledger.failures).toMatchObject([{ cause }]);
  });

  test.each([
    ["rm src/old.go", ["deleted"]],
    ["rm -f src/old.go", []],
    ["rm src/old.go; ls", []],
    ["rm out/app.js /tmp/try.go", []],
  ])("`%s` lists %j", (line, changes) => {
    expect(after([line]).ledger.files.map(({ change }) => change)).toEqual(changes);
  });
});

describe("on Claude Code", () => {
  const start = () => open().transcript("claude").user("Go.");

  test("a teammate runs until its end is told, and its tasks go with the team", () => {
    const transcript = start().tool("TaskCreate", { subject: "Review" }, "Task #1 created");
    for (const name of ["ann", "bob"])
      transcript.tool("Agent", { description: name }, "", { toolUseResult: { status: "teammate_spawned", name } });
    const notice = JSON.stringify({ type: "teammate_terminated", message: "bob has shut down." });
    const content = `<teammate-message teammate_id="system">\n${notice}\n</teammate-message>`;
    transcript.chain({ type: "user", message: { role: "user", content } });
    expect(read(transcript).ledger).toMatchObject({
      workers: [
        { id: "ann", status: "running" },
        { id: "bob", status: "stopped" },
      ],
      tasks: [{ status: "pending" }],
    });
    transcript.tool("TeamDelete", {}, "", { toolUseResult: { success: true, team_name: "crew" } });
    expect(read(transcript).ledger).toMatchObject({
      workers: [{ status: "stopped" }, { status: "stopped" }],
      tasks: [],
    });
  });

  test("a teammate is idle from its notice until it is written to or speaks again", () => {
    const transcript = start();
    transcript.tool("Agent", { description: "Review" }, "", {
      toolUseResult: { status: "teammate_spawned", name: "ann" },
    });
    const hear = (...texts) => {
      const content = texts.map(
        (text) => `<teammate-message teammate_id="ann" color="red">\n${text}\n</teammate-message>`,
      );
      return transcript.chain({ type: "user", message: { role: "user", content: content.join("\n\n") } });
    };
    const send = (toolUseResult) => transcript.tool("SendMessage", { to: "ann" }, "Sent.", { toolUseResult });
    const status = (session) => read(session).ledger.workers[0].status;
    const idle = JSON.stringify({ type: "idle_notification", from: "ann" });
    expect(read(hear("Reviewed.", idle)).facts("Worker Topology")).toEqual([
      "Subagent ann, idle when last heard from: Review",
    ]);
    expect(status(send({ request_id: "shutdown-1@ann", target: "ann" }))).toBe("idle");
    expect(status(send({ routing: { target: "@ann" } }))).toBe("running");
    expect(status(hear(idle, "Bob asked me for more."))).toBe("running");
  });

  test("a comment that was refused and then posted in other words says so", () => {
    const comment = (body) => `gh pr comment 7 --body "$(cat <<'EOF'\n${body}\nEOF\n)"`;
    const transcript = start().tool("Bash", { command: comment("One") }, REFUSAL, { error: true });
    expect(read(transcript.shell(comment("Two"))).facts("Constraints and Blockers")[0]).toContain(
      "such a call ran later",
    );
  });

  test("the working folder does not pass for typed text", () => {
    const transcript = start();
    transcript.cwd += "/web";
    transcript.agent("In web now.").shell("cd web && npm test", "bash: cd: web: No such file or directory", 1);
    expect(read(transcript).facts("Failed Attempts")[0]).toMatch(/^Minor: `cd web && npm test` \(in web\) failed/);
  });

  test("a folder on Windows is the same however it is spelt", () => {
    const transcript = Object.assign(open().transcript("claude"), { cwd: "C:\\app" }).user("Go.");
    Object.assign(transcript, { cwd: "C:\\app\\web" }).shell(...FAILS);
    transcript.shell("cd /c/app/web && npm test").shell("Set-Location c:\\app\\web; npm test");
    expect(read(transcript).ledger.runs).toMatchObject([{ command: "cd web && npm test", times: 3 }]);
  });

  test.each([
    ["git commit -m \"$(cat <<'EOF'\nAdd a cache\nEOF\n)\"", 0],
    ["python3 - <<'EOF'\nprint(1)\nEOF", 1],
  ])("a refusal of %j that is then asked for leaves %i", (command, left) => {
    const transcript = start().tool("Bash", { command }, "The user doesn't want to proceed with this tool use.", {
      error: true,
    });
    expect(read(transcript.user("Now do it.").shell(command)).ledger.refusals).toHaveLength(left);
  });

  test("a malformed call is settled by the next one that works", () => {
    const transcript = start()
      .tool("WebFetch", { link: "a" }, "<tool_use_error>InputValidationError: no url</tool_use_error>", { error: true })
      .tool("WebFetch", { url: "a" });
    expect(read(transcript).ledger.failures).toMatchObject([{ rerun: { status: "similar" } }]);
  });
});

describe("on Codex, a run whose output comes before the event of its end counts once", () => {
  const EXITED = "Process exited with code 1\nOutput:\n1 failed";
  const END = { type: "exec_command_end", command: "npm test", exit_code: 1, call_id: "call_1", process_id: "71" };
  const start = () => open().transcript("codex").user("Go.");

  test.each([
    ["at once", () => start().tool("exec_command", { cmd: "npm test" }, EXITED)],
    ["polled", () => startShell(start(), "71", "npm test").tool("write_stdin", { session_id: 71 }, EXITED)],
  ])("%s", (_, run) => {
    expect(read(run().event(END)).ledger).toMatchObject({ failures: [{ times: 1 }], runs: [{ times: 1 }] });
  });
});
