import { describe, expect, test } from "vitest";
import { parseSteps } from "../../src/ledger/shell/steps.ts";
import { afterCommands } from "../support/commands.mjs";
import { sandboxes } from "../support/reading.mjs";
import { HOSTS } from "../support/sandbox.mjs";

const open = sandboxes();
const textsOf = (line) => parseSteps(line).map(({ text }) => text);

test.each([
  String.raw`notify --body $'it\'s here; read it && reply'`,
  `curl "https://x.test/$(curl -H "a: b" y | python3 -c "import a; print(a.b('c'))")"`,
  `notify "$(echo ")" | tr "(" ";")"`,
  "notify `date; whoami`",
  "ForEach-Object { $n = 1; notify $n }",
  "$t = Measure-Command { node a.js | Out-Null }",
  "greet() { notify a; notify b; }",
  `notify \${NAME:-a;b} @{ a = 1; b = 2 }`,
])("%s is one step", (step) => {
  expect(textsOf(`make && ${step}; ls`)).toEqual(["make", step, "ls"]);
});

test.each([String.raw`A=$'it\'s a note'`, 'A="a note"', 'A="$(say "a note")"'])("%s runs no program", (setting) => {
  expect(parseSteps(`${setting}; ${setting} make`).map(({ kind }) => kind)).toEqual(["inspection", "check"]);
});

test("a PowerShell here-string may hold any quote", () => {
  expect(textsOf("git commit -m @'\nIt's done; all of it\n'@; ls")).toHaveLength(2);
});

test("a group's commands are steps of their own", () => {
  expect(textsOf("make || { notify a; exit 1; }")).toEqual(["make", "notify a", "exit 1", "}"]);
});

test.each([String.raw`copy "C:\a\" b; notify "one; two"`, "notify 'it's one; two'"])(
  "where a quote is left open, %s is not split",
  (rest) => {
    expect(textsOf(`make && ${rest}`)).toEqual(["make", rest]);
  },
);

describe.each(HOSTS)("on %s", (host) => {
  const listed = (...run) => afterCommands(open().transcript(host), [run]).facts("Recovery Notes");

  test("a long string is left out whole, with the quotes within it", () => {
    expect(listed(`curl -s "https://x.test/$(curl -H "Accept: text/plain" "https://x.test/latest")" -o a`)).toEqual([
      'Ran `curl -s "…" -o a`',
    ]);
  });

  test("PowerShell's values and assignments are not commands", () => {
    const line = `$p = 'a.json'; "--- a/b ---"; 'a','b'; $p; Remove-Item $p; "{0} MB" -f $n; deploy --all`;
    expect(listed(line)).toEqual(["Ran `deploy --all`"]);
  });

  test.each([
    "(eval):1: no matches found: a?b",
    "error: unrecognized subcommand 'all'",
    `Usage:\n${"  deploy [command]\n".repeat(50)}Error: Invalid usage: unknown flag: --all`,
  ])("a command that was turned down behind a pipe did not run (%#)", (output) => {
    expect(listed("deploy --all 2>&1 | tail -60", output)).toEqual([]);
  });
});
