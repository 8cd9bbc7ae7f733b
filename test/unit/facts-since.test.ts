import { describe, expect, test } from "vitest";
import { afterCommands } from "../support/commands.mjs";
import { endShell, startShell } from "../support/jobs.mjs";
import { read, sandboxes } from "../support/reading.mjs";
import { HOSTS } from "../support/sandbox.mjs";

const open = sandboxes();

describe.each(HOSTS)("on %s", (host) => {
  const start = () => open().transcript(host).user("Go.");
  const after = (...runs) => afterCommands(open().transcript(host), runs);
  const failure = (transcript) => read(transcript).facts("Failed Attempts").join();

  test.each([
    ["go test ./api", "make test", true],
    ["npm run test:unit", "npm test", true],
    ["mise run test", "mise run test:ci", true],
    ["bun run lint:fix", "bun run lint", true],
    ["npx tsc --noEmit", "npm run typecheck", true],
    ["npx eslint src", "npm run check", true],
    ["cd web && npx vitest run", "pnpm test", true],
    ["go test -tags=e2e ./...", "make test-e2e", true],
    ["pnpm --filter api test", "cd web && pnpm --filter api test", true],
    ["go test ./api", "make lint", false],
    ["go test ./lint", "make lint", false],
    ["npm test", "npm run test:unit", false],
    ["npm run test:e2e", "npm test", false],
    ["go test -tags=slow ./...", "make test", false],
    ["LIVE=1 go test ./...", "make test-all", false],
    ["npx jest", "npm test -- a.test.js", false],
    ["npm test", "cd web && npm test", false],
    ["cd ../other && npm test", "npm test", false],
    ["make test", "go test ./api", false],
  ])("a failure of `%s` may be resolved by `%s`: %s", (failed, later, hinted) => {
    const { facts, failures } = after([failed, "1 failed", 1], [later]);
    expect(failures).toEqual(["open"]);
    expect(facts("Failed Attempts")[0]).toContain(hinted ? `maybe resolved: \`${later}\` passed` : "no passing rerun");
    expect(facts("Recovery Notes").includes(`\`${failed}\` FAILED`)).toBe(!hinted);
  });

  test("a broader run that hid its result is named, and outdates nothing", () => {
    const { facts } = after(["go test ./api", "1 failed", 1], ["make test | head -1", "go test"]);
    expect(facts("Failed Attempts")[0]).toContain("no passing rerun seen, though `make test` ran later");
    expect(facts("Recovery Notes")).toContain("`go test ./api` FAILED");
  });

  test("an action that is no check has no task to cover it, but may have a variant", () => {
    const failed = ["curl -f https://a.test/build -H x:y -o /srv/a", "curl: (23) no such folder", 23];
    expect(after(failed, ["npm run build"]).facts("Failed Attempts")[0]).toMatch(/no passing rerun seen$/);
    const fetched = after(["https://a.test/building", "not found", 1], ["npm run build"]);
    expect(fetched.facts("Failed Attempts")[0]).toMatch(/no passing rerun seen$/);
    const { facts } = after(failed, ["curl -f https://a.test/build -H x:y -o a"]);
    expect(facts("Failed Attempts")[0]).toContain("maybe resolved: a variant passed");
  });

  test("a check is not listed as failed once the tests that it named have passed", () => {
    const { facts } = after(["go test ./a", "--- FAIL: TestCache (0s)", 1], ["go test ./a -run TestCache", "ok  a"]);
    expect(facts("Recovery Notes")).toEqual(["`go test ./a -run TestCache` passed"]);
  });

  test("an open failure of a check says that the work went on", () => {
    const transcript = start().shell("npm test", "1 failed", 1).edit("/elsewhere/notes.md");
    expect(failure(transcript)).toMatch(/no passing rerun seen$/);
    expect(failure(transcript.edit(`${transcript.cwd}/a.ts`))).toMatch(/seen, but edits followed$/);
    transcript.shell("git commit -am a", "[main abcdef1] a");
    expect(failure(transcript)).toMatch(/seen, but edits and a commit \[L\d+\] followed$/);
  });

  test("a failure says when the test that failed was deleted", () => {
    const transcript = start().shell("go test ./a", "    probe_test.go:9: got 1, want 2\nFAIL", 1);
    expect(failure(transcript.shell("rm a/probe_test.go"))).toMatch(/; a file that it names was then deleted/);
    expect(failure(transcript.shell("go test ./a", "ok  a"))).toMatch(/, after a file that it names was deleted$/);
  });

  test("a job that failed is not listed once its command has passed", () => {
    const transcript = endShell(startShell(start(), "71", "make"), "71", "make", 2).shell("make");
    expect(read(transcript).facts("Worker Topology")).toEqual([]);
  });
});
