import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openSandbox, scriptedBackend } from "../support/notes.mjs";
import { BUNDLE, HOSTS } from "../support/sandbox.mjs";

const CALLER = { claude: "CLAUDE_CODE_SESSION_ID", codex: "CODEX_THREAD_ID" };
const idFrom = (start) => `${start}-0000-4000-8000-000000000000`;
const json = async (sandbox, args, options) => JSON.parse((await sandbox.run([...args, "--json"], options)).stdout);
const makeOld = ({ path }) => utimesSync(path, new Date(), new Date(Date.now() - 3.5 * 3_600_000));

describe.each(HOSTS)("on %s", (host) => {
  test("a session is named by its id, its path or a prefix, even one that looks like a number", async () => {
    const sandbox = openSandbox();
    for (const prefix of ["01234567", "1e234567", "12345e12"]) {
      const { id, path } = sandbox.transcript(host, { id: idFrom(prefix) }).turn(`Fix bug ${prefix}.`);
      const lines = [
        ["show", "--json", prefix],
        ["show", id, "--json"],
        ["list", path, "--json"],
        ["recall", "--json", prefix, "--session", prefix],
      ];
      for (const { stdout } of await Promise.all(lines.map((args) => sandbox.run(args)))) expect(stdout).toContain(id);
    }
    const { status, stderr } = await sandbox.run(["show", "1"]);
    expect([status, stderr]).toEqual([1, expect.stringMatching(/2 sessions begin with "1"[\s\S]*1e234567/)]);
  });

  test("the default is the caller's thread, else the project's newest, and stderr says which", async () => {
    const sandbox = openSandbox();
    const older = sandbox.transcript(host).turn("Older work.");
    const newer = sandbox.transcript(host).turn("Newer work.");
    makeOld(older);
    expect(await sandbox.run(["show"])).toMatchObject({
      stdout: expect.stringContaining("Newer work."),
      stderr: expect.stringMatching(`${newer.id}.*the newest of this project`),
    });
    expect(await sandbox.run(["show"], { env: { [CALLER[host]]: older.id } })).toMatchObject({
      stdout: expect.stringContaining("Older work."),
      stderr: expect.stringMatching(`${older.id}.*the calling thread`),
    });
    expect(await sandbox.run(["show"], { env: { [CALLER[host]]: "lost" } })).toMatchObject({ status: 1, stdout: "" });
    expect((await sandbox.run(["show"], { cwd: sandbox.tmp })).stderr).toContain("no session was found");
  });

  test("reading commands write nothing, and print neither secrets nor colour", async () => {
    const sandbox = openSandbox();
    const token = `ghp_${"a1B2".repeat(9)}`;
    const session = sandbox.transcript(host).user(`Deploy with ${token} \x1b[31mnow`);
    session.shell(`deploy --token ${token}`, `bad token ${token}`, 1).agent("The deploy failed.").endTurn();
    const files = () => readdirSync(sandbox.root, { recursive: true }).sort();
    const before = files();
    const lines = ["list", "show", "show --state", "show --digest", "recall deploy", "handoff"];
    for (let line = 1; line <= session.lines; line++) lines.push(`recall --line ${line}`);
    const results = await Promise.all(lines.map((line) => sandbox.run(line.split(" "))));
    expect(results.map(({ status }) => status)).toEqual(lines.map(() => 0));
    for (const { stdout } of results.slice(0, 6)) expect(stdout).toContain("Deploy with");
    const output = results.map(({ stdout }) => stdout).join();
    expect([output.includes("a1B2"), output.includes("\x1b")]).toEqual([false, false]);
    expect(files()).toEqual(before);
  });

  test("recall puts first the kind of record that the query asks for", async () => {
    const sandbox = openSandbox();
    const session = sandbox.transcript(host).user("Load it.");
    session.shell("./load.sh", "seed table is locked", 1).shell("dbctl seed --table demo");
    session.agent("The seed table has 40 rows.").endTurn();
    const first = async (query) => (await json(sandbox, ["recall", query]))[0].text;
    expect(await first("seed table")).toContain("40 rows");
    expect(await first("which command filled the table with seed")).toContain("dbctl seed");
    expect(await first("what failed about the table of seed")).toContain("is locked");
  });

  test("recall finds Japanese and tool output, keeps to --limit, and --line prints a record whole", async () => {
    const sandbox = openSandbox();
    const long = `${"filler line\n".repeat(500)}the socket leaked`;
    const session = sandbox.transcript(host).turn("本番データベースは削除しないでください。", "了解しました。");
    session.user("Check the socket.").shell("make check", long).agent("One socket is open.").endTurn();
    expect((await json(sandbox, ["recall", "データベース削除"]))[0]).toMatchObject({ speaker: "user" });
    expect(await json(sandbox, ["recall", "socket", "--limit", "2"])).toHaveLength(2);
    const [hit] = await json(sandbox, ["recall", "leaked"]);
    expect(hit.text.length).toBeLessThan(long.length);
    expect((await sandbox.run(["recall", "--line", hit.mark])).stdout).toContain(long);
    expect((await sandbox.run(["recall", "zebra"])).stderr).toContain('Nothing in this session matches "zebra"');
  });

  test("a session whose transcript is gone is still listed, and says what is left of it", async () => {
    const sandbox = openSandbox();
    const session = sandbox.transcript(host).turn("Add a limiter.");
    await sandbox.compact(session);
    await sandbox.settled();
    rmSync(session.path);
    for (const args of [["--all"], [session.id]])
      expect(await json(sandbox, ["list", ...args])).toMatchObject([{ id: session.id, title: "(transcript gone)" }]);
    const { status, stderr } = await sandbox.run(["show", session.id.slice(0, 8)]);
    expect([status, stderr]).toEqual([1, expect.stringMatching(/is gone; .*state\.md; .*restore/)]);
  });
});

test("list shows this project's sessions of both hosts, newest first, and --all the others", async () => {
  const sandbox = openSandbox();
  scriptedBackend(sandbox, { decisions: "Postgres" });
  const codex = sandbox.transcript("codex").turn('Explain "type":"compacted".');
  await sandbox.compact(codex);
  makeOld(codex);
  const claude = sandbox.transcript("claude").user("<command-name>/review</command-name>").turn("Add a\nlimiter.");
  sandbox.transcript("codex", { meta: { source: { subagent: "review" } } }).turn("A subagent's task.");
  sandbox.transcript("codex", { meta: { cwd: sandbox.tmp } }).turn("Elsewhere.");
  // As Codex's sandbox leaves one. It does not make the two folders one project.
  mkdirSync(join(sandbox.root, ".git"));
  expect(await json(sandbox, ["list"])).toMatchObject([
    { id: claude.id, title: "Add a limiter.", compactions: 0, notes: false, bytes: statSync(claude.path).size },
    { id: codex.id, compactions: 1, notes: true },
  ]);
  expect((await sandbox.run(["list"])).stdout).toMatch(
    /^ID +HOST +AGE.*\n.*\n\S+ +codex +3 h +1 +yes +\d+ KB +Explain/,
  );
  expect(await json(sandbox, ["list", "--all"])).toHaveLength(3);
});

test("a rollout that Codex has compressed is listed and shown", async () => {
  const sandbox = openSandbox();
  const { id, path } = sandbox.transcript("codex").turn("Cold work.");
  const bytes = readFileSync(path);
  // A Zstandard frame with one raw block.
  const header = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x58, 0, 0, 0]);
  header.writeUIntLE((bytes.length << 3) | 1, 6, 3);
  writeFileSync(`${path}.zst`, Buffer.concat([header, bytes]));
  rmSync(path);
  expect(await json(sandbox, ["list"])).toMatchObject([{ id, title: "Cold work." }]);
  expect((await json(sandbox, ["show", path])).record).toContain("Cold work.");
});

test("a title is redacted by its own host's pattern", async () => {
  const sandbox = openSandbox();
  sandbox.transcript("claude").turn("Ship bluebird-7 today.");
  const settings = { env: { COMPACT_PLUS_REDACT: "bluebird-\\d" } };
  writeFileSync(join(sandbox.root, ".claude/settings.json"), JSON.stringify(settings));
  for (const command of ["list", "show"]) expect((await sandbox.run([command])).stdout).toMatch(/Ship \[\S+ today/);
});

test.each([
  [["lsit"], 'no command "lsit"'],
  [["show", "--sate"], "--sate"],
  [["show", "ffff"], 'begins with "ffff"'],
  [["show", "./folder"], "no transcript at"],
  [["show", "./junk.jsonl"], "holds no conversation"],
  [["show", "--state", "--digest"], "cannot be combined"],
  [["forget", ""], "name is empty"],
  [["forget", "--json", ""], "name is empty"],
  [["forget", "aaaa", "bbbb"], "bbbb"],
  [["recall"], "give words"],
  [["recall", "x", "--limit", "0"], "--limit takes"],
  [["recall", "--line", "99"], "no line 99"],
  [["recall", "--line", "x"], "--line takes"],
  [["restore"], "has no backups"],
])("%j exits 1 and says %j", async (args, cause) => {
  const sandbox = openSandbox();
  sandbox.transcript("claude", { id: idFrom("aaaaaaaa") }).turn("Work.");
  mkdirSync(join(sandbox.project, "folder"));
  writeFileSync(join(sandbox.project, "junk.jsonl"), "not json\n");
  expect(await sandbox.run(args)).toEqual({ status: 1, stdout: "", stderr: expect.stringContaining(cause) });
});

test.each(["list", "show", "recall", "handoff", "restore", "forget", "doctor"])(
  "%s has help with examples",
  async (name) => {
    const { status, stdout } = await openSandbox().run([name, "--help"]);
    expect([status, stdout]).toEqual([0, expect.stringMatching(`Examples:\\n +compact-plus ${name}`)]);
  },
);

test.each(["stdout", "stderr"])("a closed %s ends a command quietly", async (stream) => {
  const sandbox = openSandbox();
  const { id } = sandbox.transcript("claude").turn("Work.");
  const running = sandbox.run(stream === "stdout" ? ["show", id] : ["show"]);
  running.child[stream].destroy();
  expect(await running).toMatchObject({ status: 0, stderr: "" });
});

test.runIf(process.platform === "linux")("a terminal gets colour, unless NO_COLOR is set", () => {
  const sandbox = openSandbox({ TERM: "xterm-256color", BUNDLE });
  const isColoured = (env) =>
    spawnSync("script", ["-qc", 'node "$BUNDLE" doctor', "/dev/null"], {
      cwd: sandbox.project,
      env: { ...sandbox.env, ...env },
    }).stdout.includes("\x1b[32mok");
  expect([isColoured({}), isColoured({ NO_COLOR: "1" })]).toEqual([true, false]);
});
