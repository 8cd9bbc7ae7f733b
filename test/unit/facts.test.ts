import { describe, expect, test } from "vitest";
import { causeOf } from "../../src/ledger/cause.ts";
import { afterCommands } from "../support/commands.mjs";
import { missEdit } from "../support/jobs.mjs";
import { read, sandboxes } from "../support/reading.mjs";
import { HOSTS } from "../support/sandbox.mjs";

const open = sandboxes();
const FAILS = "FAIL src/a.test.ts\nAssertionError: expected 1 to be 2\nTests  1 failed | 4 passed";
const PASSES = "Tests  5 passed";

describe.each(HOSTS)("commands on %s", (host) => {
  const after = (...runs) => afterCommands(open().transcript(host), runs);

  test.each([
    "npm test",
    "uv run --with rich pytest -q",
    ".venv/bin/python -m pytest",
    "./node_modules/.bin/tsc",
    "cargo +nightly clippy",
    "make -j4 check",
    "docker compose exec -T api pytest",
    "docker build .",
    "./gradlew test",
    "python manage.py test",
    "CI=1 timeout 60 pnpm --filter web test",
    "./scripts/run_tests.sh",
    "coverage run -m pytest",
    "bin/rails test",
    "php vendor/bin/pest",
    "pnpm tsc --noEmit",
    "npx nx affected -t test",
  ])("`%s` is a check, with its last result", (command) => {
    expect(after([command, "", 2]).checks).toEqual({ [command]: "failed" });
    expect(after([command, "", 2], [`${command} 2>&1`])).toMatchObject({
      checks: { [command]: "passed" },
      failures: ["passed"],
    });
  });

  test.each([
    ["npm test && echo fine", "passed"],
    ["npm test && git log | head", "passed"],
    ["npm test || exit 1", "passed"],
    ["set -euo pipefail\nnpm test | tail\necho fine", "passed"],
    ["# don't skip\nnpm test # it's quick", "passed"],
    ["bash -c 'npm test'", "passed"],
    ["(npm test)", "passed"],
    ["npm test | tail -5", "unseen"],
    ["npm test |& tee log", "unseen"],
    ["npm test; echo fine", "unseen"],
    ["npm test || true", "unseen"],
    ["npm test && echo yes || echo no", "unseen"],
    ["npm test &", "unseen"],
    ["set -e; ls; set +e; npm test; ls", "unseen"],
    ["set -o pipefail; set +o pipefail; npm test | tail", "unseen"],
    ["(npm test && echo fine) 2>&1 | tail", "unseen"],
    ["set -e; npm test && echo fine; ls", "unseen"],
  ])("exit 0 of %j leaves its check %s", (line, status) => {
    expect(after([line, "Seed: 7"]).checks).toEqual({ "npm test": status });
  });

  test.each([
    'gh pr create --body "Ran it:\nnpm test && npm run lint"',
    "gh pr create --body \"$(cat <<'EOF'\nnpm test\nEOF\n)\"",
    "cat > notes.md <<'END-OF-TEXT'\nnpm test\nEND-OF-TEXT",
    "echo 'a; npm test'",
    "ls # then; npm test",
    "npm ci",
    "! npm test",
    "docker run -d app pytest",
    "docker compose exec --detach api npm test",
    "pytest --version",
  ])("%j runs no check", (line) => {
    expect(after([line]).checks).toEqual({});
  });

  test("keywords, assignments and commands that may not have run are not listed", () => {
    const loop =
      'for f in a b\ndo\n  blob=$(head -1 "$f" | cut -c1-9)\n  if [ -n "$blob" ]\n  then\n    rm "$f"\n  fi\ndone';
    expect(after([loop], ["git commit -m x && git push", "error: hook failed", 1]).ledger.runs).toEqual([]);
  });

  test.each([
    ["pytest | tail -3", "===== 2 failed, 3 passed in 0.4s ====="],
    ["cargo test 2>&1 | tail", "test result: FAILED. 1 passed; 1 failed; 0 ignored"],
    ["go build ./... 2>&1 | head", "a.go:3:1: undefined: x"],
    ["npx jest | tail", "Tests:       \u001b[31m1 failed\u001b[0m, 2 total"],
    ["make | tail", "make: *** [all] Error 1"],
    ["node --test | tail", "# pass 2\n# fail 1"],
    ["pytest 2>&1 | tail", "bash: pytest: command not found"],
    ['npm test > log; echo "exit=$?"', "exit=1"],
    [`npm test | tail; echo "exit=$\{PIPESTATUS[0]}"`, "exit=1"],
    ["dotnet test | tail", "Failed!  - Failed:     2, Passed:    10, Skipped:     0, Total:    12"],
    ["dotnet build | tail", "A.cs(3,1): error CS1002: ; expected"],
    ["phpunit | tail", "FAILURES!\nTests: 12, Assertions: 30, Failures: 2."],
    ["pest | tail", "  Tests:    1 failed (3 assertions)"],
    ["mvn test | tail", "Tests run: 5, Failures: 0, Errors: 1, Skipped: 0"],
    ["cargo test | tail", "test result: ok. 1 passed; 0 failed\nerror: test failed, to rerun pass `--lib`"],
    ["jest | tail", '5 passed\nJest: "global" coverage threshold for lines (80%) not met: 50%'],
    ["npm test > t.log; tail t.log", "1 failed"],
    ["rspec | tail", "12 examples, 2 failures"],
    ["rubocop | tail", "9 files inspected, 3 offenses detected"],
    ["flake8 | tail", "a.py:1:80: E501 line too long"],
    ["black --check . | tail", "2 files would be reformatted, 3 files would be left unchanged."],
    ["pre-commit run -a | tail", "ruff.........Passed\nmypy.........Failed"],
    ["ctest | tail", "80% tests passed, 2 tests failed out of 10"],
    ["bun test | tail", " 3 pass\n 2 fail"],
    ["turbo run test | tail", "api:test: 5 passed\n ERROR  run failed: command  exited (1)"],
    ["pnpm -r test | tail", "5 passed\n\u2009ELIFECYCLE\u2009 Test failed. See above for more details."],
  ])("`%s` fails by its output", (line, output) => {
    const { checks, failures } = after([line, output]);
    expect([Object.values(checks), failures]).toEqual([["failed"], ["open"]]);
  });

  test.each([
    ["✓ reports 2 errors\nTests  5 passed", "clean"],
    ["error: connection refused (expected)\n5 passed in 0.1s", "unseen"],
    ["test result: ok. 5 passed; 0 failed", "clean"],
    ["Found 3 errors (3 fixed, 0 remaining).", "unseen"],
    ["Tests run: 5, Failures: 0, Errors: 0, Skipped: 1", "unseen"],
    ["Passed!  - Failed:     0, Passed:    10", "clean"],
    ["Build succeeded.\n    0 Error(s)", "clean"],
    ["9 files inspected, 3 offenses detected, 3 offenses corrected", "unseen"],
  ])("a passing run that prints %j is no failure", (output, status) => {
    expect(after(["npm test | tail", output])).toMatchObject({ checks: { "npm test": status }, failures: [] });
  });

  test.each([
    ["npm test | tail", "showed no error"],
    ["npm test | grep passed", "exit status not shown"],
  ])("`%s` that prints a pass reads: %s", (line, shown) => {
    expect(after([line, "5 passed"]).facts("Recovery Notes")).toEqual([`\`npm test\` ${shown}`]);
  });

  test.each([
    ["npm install && npm test", "npm error code ERESOLVE"],
    ["mkdir build && make", "mkdir: cannot create directory 'build': File exists"],
    ["source .venv/bin/activate && pytest", "bash: .venv/bin/activate: No such file or directory"],
    ["npm test && git push", `${PASSES}\nerror: failed to push some refs`],
    ["npm test | tail; git push", "error: failed to push some refs", ["unseen"]],
  ])("the check is not blamed when another step of `%s` fails", (line, output, listed = []) => {
    const { checks, failures } = after([line, output, 1]);
    expect([Object.values(checks), failures]).toEqual([listed, ["open"]]);
  });

  test.each([
    ["grep -r x .", ""],
    ["/usr/bin/grep -c x a", "0"],
    ["cd src && LC_ALL=C rg x", ""],
    ["git -c color.ui=never diff --exit-code", "+ throw new Error('failed')"],
    ["ps aux | grep vite", ""],
    ["npm test && grep x out.txt", PASSES],
    ["tmux has-session -t a", "can't find session: a"],
    ["npm outdated", "Package Current Wanted"],
  ])("exit 1 of `%s` is an answer", (line, output) => {
    expect(after([line, output, 1]).failures).toEqual([]);
  });

  test.each([
    ["git ls-files | xargs grep -n x", 123],
    ["systemctl is-active nginx", 3],
    ["set -o pipefail; git log | head -3", 141],
  ])("`%s` answers with exit %i", (line, exit) => {
    expect(after([line, "", exit]).failures).toEqual([]);
  });

  test.each([
    ["pytest tests/a.py::test_x", "pytest", "similar"],
    ["pytest tests/a.py -x", "python -m pytest tests/ -q", "similar"],
    ["go test ./a -run TestX", "go test ./...", "similar"],
    ["npm run build && npm test", "npm test", "passed"],
    ["git commit -m x && git push", "git push", "similar"],
    ["npm test", "npm test | tail", "unseen"],
    ["npm test", 'npm test; echo "rc=$?"', "passed"],
    ["cd web && npm test", "cd ./web/ && npm test", "passed"],
    ["python3 - <<EOF\na\nEOF", "python3 - <<EOF\nb\nEOF", "open"],
    ["npm run build && npm test", "npm run build", "open"],
    ["pytest", "pytest tests/a.py", "open"],
    ["cargo test", "cargo test parser", "open"],
    ["go test ./a", "go test ./b", "open"],
    ["go test ./a -run TestX", "go test ./a -run TestY", "open"],
    ["E2E=1 go test ./a", "go test ./a", "open"],
    ["cd web && npm test", "cd api && npm test", "open"],
    ["python3 a.py", "python3 b.py", "open"],
  ])("after %j fails and %j passes, the failure is %s", (first, second, status) => {
    expect(after([first, FAILS, 1], [second, `${PASSES}\nrc=0`]).failures).toEqual([status]);
  });

  test.each(["npm test | tail; cat ci.log", "docker compose logs api; npm test | tail"])(
    "another run's log in the output of `%s` does not fail the check",
    (line) => {
      expect(after([line, FAILS])).toMatchObject({ checks: { "npm test": "unseen" }, failures: [] });
    },
  );

  test("a check is listed with the variables that were exported for it", () => {
    const { checks } = after(["(export A=1); export CI=1 && npm test"]);
    expect(checks).toEqual({ "CI=1 npm test": "passed" });
  });

  test("a check is not listed for a folder that could not be entered", () => {
    expect(after(["cd web; npm test", "bash: cd: web: No such file or directory"]).checks).toEqual({});
  });

  test("a check is not listed when a failed `cd` ended its line", () => {
    expect(after(["cd web && npm test", "bash: cd: web: No such file or directory", 1]).checks).toEqual({});
  });

  test("a folder with a drive letter is not joined to the one before it", () => {
    expect(after(["cd web && cd D:/app && npm test"]).checks).toEqual({ "cd D:/app && npm test": "passed" });
  });

  test("a long quoted argument is left out of an action, but not of a check", () => {
    const words = "one two three four five six seven eight nine ten eleven";
    const { ledger } = after(
      [`notify --to ops "${words}"`],
      [`notify --to ops '${words} more'`],
      [`jest -t "${words}"`],
    );
    expect(ledger.runs).toMatchObject([
      { command: 'notify --to ops "…"', times: 2 },
      { command: `jest -t "${words}"` },
    ]);
  });

  test("a failed check is not shown as FAILED once a wider one has passed", () => {
    expect(after(["pytest tests/a.py", FAILS, 1], ["pytest"]).checks).toEqual({ pytest: "passed" });
  });

  test("a line that only looked around is not resolved by another that ends alike", () => {
    expect(after(["cat a; ls b | head", "ls: b: no such file", 2], ["ls c | head"]).failures).toEqual(["minor"]);
  });

  test.each([
    ["cd nowhere && npm test", "bash: cd: nowhere: No such file or directory", "minor"],
    ["go test ./b", "stat /app/b: directory not found\nFAIL ./b [setup failed]", "minor"],
    ["pytest t/b.py", "ERROR: file or directory not found: t/b.py", "minor"],
    ["deploy --fast", "Error: unknown flag: --fast", "minor"],
    ["tool.py --fast", "usage: tool.py\ntool.py: error: unrecognized arguments: --fast", "minor"],
    ["curl x | jq '.[' ", "jq: error: syntax error, unexpected end", "minor"],
    ["deploy 'a", "bash: -c: line 1: unexpected EOF while looking for matching `''", "minor"],
    ["python3 -c 'print({}[1])'", 'Traceback (most recent call last):\n  File "<string>"\nKeyError: 1', "minor"],
    ["git switch -c a && echo 'switched' && ls b 2>/dev/null", "switched", "minor"],
    ["python3 -c 'import app'", 'Traceback (most recent call last):\n  File "/app.py"\nKeyError: 1', "open"],
    ["go test ./a", "Error: unknown flag: --fast\n--- FAIL: TestFlags", "open"],
    ["docker ps", "bash: docker: command not found", "open"],
    ["git push", "remote: error: main is a protected branch", "open"],
  ])("the failure of `%s` with %j is %s", (line, output, status) => {
    const { failures, facts } = after([line, output, 1]);
    expect(failures).toEqual([status]);
    expect(facts("Failed Attempts")[0].includes("no passing rerun seen")).toBe(
      status === "open" && !line.includes(" -c "),
    );
  });

  test("conflicts are no failure once the merge is committed", () => {
    const merge = ["git merge main", "CONFLICT (content): Merge conflict in a.ts\nAutomatic merge failed", 1];
    expect(after(merge).failures).toEqual(["open"]);
    expect(after(merge, ["git add a.ts && git commit --no-edit"]).failures).toEqual([]);
  });

  test.each([
    ["sed -i 's/a b/c/' src/a.py b.py", ["b.py", "src/a.py"]],
    ["sed -i '' -e 's/a/b/' a.py", ["a.py"]],
    ["cd src && perl -pi -e 's/a/b/' a.pl", ["src/a.pl"]],
    ["cat > 'a b.txt' <<'EOF'\nrm c > d\nEOF", ["a b.txt"]],
    ["cat <<EOF >a.txt\nx\nEOF", ["a.txt"]],
    ["echo x >> .gitignore", [".gitignore"]],
    ["echo x | tee -a a.txt > /dev/null", ["a.txt"]],
    ["docker exec api sed -i s/a/b/ a.py; git -C ../other rm a.py; git rm -n b.py; git rm --cached c.py", []],
    ["cd src; cd -; pushd lib; popd; echo x > a.txt", ["a.txt"]],
    ["cd $(mktemp -d) && echo x > a.txt; cd && echo x > b.txt", []],
    ["git mv a.rs b.rs", ["b.rs", "a.rs (moved away)"]],
    ["sed -n 's/ -i /b/p' a.py; echo 'a > b'; cat a 2>/dev/null; echo x >&2", []],
    ['npm test > out.txt; echo x > /tmp/x; echo x > "$F"; sed -i s/a/b/ *.py; rm -rf dist', []],
  ])("%j changes %j", (line, files) => {
    expect(read(open().transcript(host).user("Go.").shell(line)).facts("Editing Files")).toEqual(files);
  });

  test("a failed command changes no file, and a removed folder takes its files along", () => {
    const transcript = open().transcript(host).user("Go.");
    transcript.edit(`${transcript.cwd}/old/a.ts`).shell("sed -i s/a/b/ b.ts", "sed: no b.ts", 2).shell("rm -r old");
    expect(read(transcript).facts("Editing Files")).toEqual(["old/a.ts (deleted)"]);
  });

  test("a write that hid its exit status changes no file that it complained of", () => {
    const transcript = open().transcript(host).user("Go.");
    transcript.shell("sed -i s/a/b/ a.ts b.ts; ls", "sed: can't read b.ts: No such file or directory");
    expect(read(transcript).facts("Editing Files")).toEqual(["a.ts"]);
  });

  test("an edit that missed is forgotten once the file is edited", () => {
    const transcript = open().transcript(host).user("Go.");
    missEdit(transcript, `${transcript.cwd}/a.ts`);
    expect(read(transcript).ledger).toMatchObject({ files: [], failures: [{ minor: true }] });
    expect(read(transcript.edit(`${transcript.cwd}/a.ts`)).ledger.failures).toEqual([]);
  });
});

test.each([
  [
    'Traceback (most recent call last):\n  raise JSONDecodeError("x") from None\n',
    "json.JSONDecodeError: no value",
    "",
  ],
  ["    def test_x():\n>       assert f() == 2\n", "E       assert 1 == 2", "\nFAILED a.py::test_x"],
  ["warning: unused import\n", "error[E0308]: mismatched types", "\nerror: could not compile `a`"],
  ["    a_test.go:10: Phase 1: start\n", "a_test.go:22: count should be 0, got 1", "\n--- FAIL: TestA\nFAIL"],
  ["npm error code 1\nnpm error path /a\n", "npm error Missing script: test", "\nnpm error A complete log is in /b"],
  ["cc -c a.c\n", "a.c:3:1: error: expected ';'", "\nmake: *** [a.o] Error 1"],
  ["#5 DONE 0.1s\n", "ERROR: failed to solve: no such image", ""],
  ["a.go:1:func f() error {\n", "rg: /root: Permission denied (os error 13)", ""],
  ["Exit code 2\n", "make: *** No rule to make target 'x'.  Stop.", ""],
  ["[lint] func f() error {\n[lint] ", "a.go:3:1: f is unused (unused)", "\n[lint] ERROR task failed"],
  ["", 'unknown command "lst" for "tool"', "\nCommands:\n  list\n  view"],
  ["=== RUN TestA/returns_error\n a_test.go:9: step 1 (should save)\n", "a_test.go:20: n = 1, want 2", ""],
  ["a_test.go:9: starting\n", "--- FAIL: TestA (0.1s)", "\nFAIL x/a 0.1s"],
  ["Error Trace: /a/a_test.go:9\n", "Error: Should be true", ""],
  ["=== second try ===\n", "out of cheese", "\nexit status 1"],
  ["", "! [rejected] main -> main (fetch first)", "\nerror: failed to push some refs to 'origin'"],
  [
    "error: logged by a test\n 9 pass\n 0 fail\n",
    "a.ts:3:1: error: unused import",
    "\nhusky - pre-commit script failed",
  ],
  ["", "ERR_PNPM_UNEXPECTED_STORE Unexpected store", "\n(This error may happen after an upgrade)"],
  ["", "BLOCKED by a guard", "\nExplanation: no more is known"],
  ["- **Fix** error: wrong key\n", "unknown flag: --stat", ""],
  ["", "nothing was added", "\nhint: Disable this message"],
  ["  t.Fatal(err)\n", "open /cache/a: operation not permitted", ""],
  ["", "give a title", "\nUsage: tool new\n  -t, --title string   The title\nSee the manual"],
])("the cause after %j is %j", (before, cause, rest) => {
  expect(causeOf(before + cause + rest)).toBe(cause.replace(/ +/g, " "));
});

test("a cause that ends in a colon brings the line that explains it", () => {
  const output = "thread 'a' panicked at src/lib.rs:3:5:\nleft != right\nerror: test failed, to rerun pass `--lib`";
  expect(causeOf(output)).toBe("thread 'a' panicked at src/lib.rs:3:5: left != right");
});
