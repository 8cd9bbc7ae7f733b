import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { causeOf } from "../../src/ledger/cause.ts";
import { afterCommands } from "../support/commands.mjs";
import { missEdit } from "../support/jobs.mjs";
import { read, sandboxes } from "../support/reading.mjs";
import { HOSTS } from "../support/sandbox.mjs";

const open = sandboxes();

test.each([
  ["error: DB_URL is not set\n 6 pass\n 0 fail\n 2 errors\nRan 6 tests across 3 files.", "error: DB_URL is not set"],
  ["@shop/db:test: (pass) throws an error on null\n@shop/db:test: (fail) adds a row\nshop:lint:", "(fail) adds a row"],
  [
    "[lint:mod] $ ./tidy\n[lint:mod] go.sum is untidy!\n[lint:go] done\n[lint:mod] M go.sum\n[lint:mod] ERROR task failed",
    "go.sum is untidy!",
  ],
  [
    "a_test.go:9: failed to merge: exit status 1\n    Output: hook is missing",
    "a_test.go:9: failed to merge: exit status 1 Output: hook is missing",
  ],
  ["The filters did not match any files\nnote: try ./a.test.ts", "The filters did not match any files"],
  [
    "ssh: Could not resolve hostname a.test\nfatal: Could not read from remote repository.",
    "ssh: Could not resolve hostname a.test",
  ],
  ["[test] starting\nError: cannot find module x\n[test] ERROR task failed", "Error: cannot find module x"],
])("the cause in %j", (output, cause) => {
  expect(causeOf(output)).toBe(cause);
});

describe.each(HOSTS)("on %s", (host) => {
  const after = (...runs) => afterCommands(open().transcript(host), runs);
  const NOTICE = "net-guard: curl blocked. Use the fetch tool instead.";

  test("a command that a hook swapped for a notice did not run", () => {
    const { facts } = after(["curl example.test/a", NOTICE], ["npm start & curl example.test/b", NOTICE]);
    expect(facts("Recovery Notes")).toEqual([]);
    expect(facts("Worker Topology")).toEqual([]);
    expect(facts("Failed Attempts")).toEqual([expect.stringContaining(`example.test/b\` failed, output «${NOTICE}»`)]);
  });

  test("nor does the history or the digest say that it passed", async () => {
    const sandbox = open();
    const transcript = sandbox.transcript(host);
    transcript.user("Go.");
    transcript.shell("curl example.test/a", NOTICE);
    await sandbox.compact(transcript);
    await sandbox.settled();
    expect(readFileSync(join(sandbox.folder(transcript), "history.md"), "utf8")).toMatch(
      /result: the call at L\d+ failed/,
    );
    expect((await sandbox.run(["show", transcript.path, "--digest"])).stdout).toMatch(/output of L\d+, failed/);
  });

  test.each([
    ["cat guard.log", NOTICE],
    ["./status", "status: 3 blocked, 2 in use"],
    ["./log", "fix: reject blocked users instead of crashing"],
    ["./replay-log", `${NOTICE}\ndone`],
  ])("`%s` only shows such a notice", (line, output) => {
    expect(after([line, output]).failures).toEqual([]);
  });

  test("a pull that found the branches diverged is settled by a rebase", () => {
    const pull = ["git pull --ff-only", "fatal: Not possible to fast-forward, aborting.", 128];
    expect(after(pull, ["cd ../other && git pull origin main"], ["git merge cart"]).failures).toEqual(["open"]);
    expect(after(pull, ["git rebase origin/main"]).failures).toEqual(["similar"]);
  });

  test("the state of a pull request's checks is an answer, which the next look outdates", () => {
    expect(after(["gh pr checks 12", "lint\tfail\t36s", 1]).failures).toEqual([]);
    expect(after(["gh pr checks 12", "HTTP 401: Bad credentials", 1]).failures).toHaveLength(1);
  });

  test("a check is one behind a secrets manager too, but not the same one", () => {
    const { checks, failures } = after(["doppler run -p shop -- npm test | tail", "1 failed"], ["npm test"]);
    expect(checks["npm test"]).toBe("passed");
    expect(failures).toEqual(["open"]);
  });

  test("a run that found no test file checked nothing", () => {
    expect(after(["bun test a.test.ts | tail", "The following filters did not match any test files"]).checks).toEqual(
      {},
    );
  });

  test.each([
    ["sed -i s/a/b/ src/a.ts", "`npm test` passed; edits followed"],
    ["sed -i s/a/b/ README.md", "`npm test` passed"],
  ])("a pass says whether code changed after it, as by `%s`", (edit, shown) => {
    expect(after(["npm test"], [edit]).facts("Recovery Notes")).toEqual([shown]);
  });

  test("a file outside the project is listed if it was edited in place, unless it is temporary", () => {
    const { facts } = after(["sed -i s/a/b/ /etc/hosts /tmp/notes.txt"], ["echo a > /srv/out.txt"]);
    expect(facts("Editing Files").filter((fact) => fact.startsWith("/"))).toEqual(["/etc/hosts"]);
  });

  test("an edit that missed is forgotten once a command has made it", () => {
    const transcript = open().transcript(host).user("Go.");
    missEdit(transcript, "/srv/app/a.ts");
    expect(read(transcript).facts("Failed Attempts")).toEqual([expect.stringMatching(/^Minor: /)]);
    expect(read(transcript.shell("sed -i s/a/b/ /srv/app/a.ts")).facts("Failed Attempts")).toEqual([]);
  });

  test("a conflict behind a pipe is a failure until the merge is over", () => {
    const conflict = "CONFLICT (content): Merge conflict in a.ts";
    const merge = ["git merge main | tail", conflict];
    expect(after(merge).facts("Failed Attempts")).toEqual([expect.stringContaining(`«${conflict}»`)]);
    expect(after(merge, ["git commit --no-edit | tail"]).failures).toEqual([]);
    expect(after(merge, ["git commit | tail", "error: you have unmerged files"]).failures).toEqual(["open"]);
    expect(after(["git merge main; git merge --abort", conflict]).failures).toEqual([]);
  });

  test.each([
    ["npm test | tail", "9 passed", "`npm test` showed no error"],
    ["cd web && npx jest a.test.js --filter='*'", "", "`cd web && npx jest a.test.js --filter='*'` passed"],
  ])("a failure may be resolved by `%s`", (later, output, shown) => {
    const { facts } = after(["npx jest a.test.js", "1 failed", 1], [later, output]);
    expect(facts("Failed Attempts")[0]).toContain(`maybe resolved: ${shown}`);
  });

  test("a linter of documents is put in doubt by an edit of one", () => {
    const { facts } = after(["npx textlint a.md"], ["sed -i s/a/b/ a.md"]);
    expect(facts("Recovery Notes")).toEqual(["`npx textlint a.md` passed; edits followed"]);
  });

  test("making or deleting a branch is an action, and listing them is none", () => {
    const { facts } = after(["git branch kept && git branch -D old && git branch -a && git branch"]);
    expect(facts("Recovery Notes").sort()).toEqual(["Ran `git branch -D old`", "Ran `git branch kept`"]);
  });

  test("a quiet commit is known by the log that follows it", () => {
    const { ledger } = after(
      ["git switch -c cart", "Switched to a new branch 'cart'"],
      [
        'git commit -qm "Add the cart\n\nWith tests." && git log --oneline -2',
        "e4f5a6b Add the cart\na1b2c3d Start the shop",
      ],
    );
    expect(ledger.artifacts).toMatchObject([{ hash: "e4f5a6b", branch: "cart", subject: "Add the cart" }]);
  });

  test.each([
    "git commit -qam 'Add the cart'; git log --oneline -3",
    "git log --oneline -1 && git commit -q --amend -m 'Add the cart'",
  ])("the log of `%s` may show an older commit", (line) => {
    const { ledger } = after(["git switch -c cart", "Switched to a new branch 'cart'"], [line, "a1b2c3d Add the cart"]);
    expect(ledger.artifacts).toEqual([]);
  });

  test.each([
    ["npm test 2>&1 | tail", '9 passed\nerror: script "test" exited with code 1'],
    ["npm test 2>&1 | tail", "PASS a.test.js\nSegmentation fault"],
    ["cargo build 2>/dev/null | tail", ""],
    ["timeout 60 npm test 2>&1 | tail", ""],
  ])("`%s` that prints %j is not called clean", (line, output) => {
    expect(Object.values(after([line, output]).checks)).toEqual(["unseen"]);
  });
});

test("on Codex, a server's tool that answers with an error has failed", () => {
  const result = { Ok: { content: [{ type: "text", text: "API error 403" }], isError: true } };
  const payload = { type: "mcp_tool_call_end", invocation: { server: "forge", tool: "merge", arguments: {} }, result };
  const transcript = open().transcript("codex").user("Go.");
  transcript.write({ type: "event_msg", payload });
  expect(read(transcript).facts("Failed Attempts")).toEqual([expect.stringContaining("API error 403")]);
});
