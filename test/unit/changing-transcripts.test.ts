import { appendFileSync, readFileSync, renameSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { asZstd, backupsOf, compacted, eventsOf, RULE, scratch } from "../support/faults.mjs";
import { HOSTS } from "../support/sandbox.mjs";

const edited = (path, from, to) => readFileSync(path, "utf8").replaceAll(from, to);

describe.each(HOSTS)("on %s", (host) => {
  const session = () =>
    scratch().transcript(host).turn("Use tabs.").shell("make", "エラー", 2).turn("日本語で答えて。");

  const SPELLINGS = {
    CRLF: (text) => text.replaceAll("\n", "\r\n"),
    "a BOM": (text) => `\ufeff${text}`,
    "no last newline": (text) => text.trimEnd(),
    "invalid UTF-8 in a field that we do not use": (text) =>
      Buffer.concat([Buffer.from('{"x":"\xff\xc3",', "latin1"), Buffer.from(text.slice(1))]),
  };
  it.each(Object.keys(SPELLINGS))("a transcript with %s gives the same events", (spelling) => {
    const transcript = session();
    const { events } = eventsOf(transcript);
    writeFileSync(transcript.path, SPELLINGS[spelling](readFileSync(transcript.path, "utf8")));
    expect(eventsOf(transcript)).toMatchObject({ events, progress: { skipped: 0 } });
  });

  it("blank lines count as lines but not as records", () => {
    const transcript = session();
    const { events, prompts } = eventsOf(transcript);
    writeFileSync(transcript.path, edited(transcript.path, "\n", "\n \r\n"));
    const spaced = eventsOf(transcript);
    expect(spaced).toMatchObject({ prompts, progress: { skipped: 0 } });
    expect(spaced.events.map(({ line }) => line)).toEqual(events.map(({ line }) => 2 * line - 1));
  });

  it("an unfinished last line waits for its end", () => {
    const transcript = session();
    const whole = readFileSync(transcript.path);
    const cut = whole.indexOf("答えて") + 1;
    truncateSync(transcript.path, cut);
    const first = eventsOf(transcript);
    expect(first).toMatchObject({ prompts: ["Use tabs."], progress: { skipped: 0 } });
    appendFileSync(transcript.path, whole.subarray(cut));
    expect(eventsOf(transcript, { from: first.progress })).toMatchObject({
      resumed: true,
      prompts: ["日本語で答えて。"],
    });
  });

  /** Long enough that events arrive while the file is still being read. */
  function longSession() {
    const transcript = scratch().transcript(host).turn("Use tabs.");
    for (let call = 0; call < 8; call++) transcript.shell("make", "ok ".repeat(300_000));
    return transcript.turn("Use tabs everywhere.");
  }
  const once = (change) => {
    const pending = [change];
    return () => pending.pop()?.();
  };

  it("what is added mid-read is left for the next read", () => {
    const transcript = longSession();
    const first = eventsOf(transcript, { onEvent: once(() => transcript.turn("Go on.")) });
    expect(first.prompts).toEqual(["Use tabs.", "Use tabs everywhere."]);
    expect(eventsOf(transcript, { from: first.progress })).toMatchObject({ resumed: true, prompts: ["Go on."] });
  });

  it("a rewrite mid-read starts the read again", () => {
    const transcript = longSession();
    const onEvent = once(() => writeFileSync(transcript.path, edited(transcript.path, "tabs", "bats")));
    expect(eventsOf(transcript, { onEvent }).prompts).toEqual(["Use bats.", "Use bats everywhere."]);
  });
});

describe("between two compactions", () => {
  const CHANGES = {
    truncated: (transcript, start) => truncateSync(transcript.path, start),
    "rewritten at the same length": ({ path }) => writeFileSync(path, edited(path, "vendor", "assets")),
    replaced: ({ path }) => {
      writeFileSync(`${path}.new`, edited(path, "vendor", "third_party"));
      renameSync(`${path}.new`, path);
    },
    "deleted and begun again": (transcript) => {
      rmSync(transcript.path);
      transcript.start();
    },
  };

  it.each(Object.keys(CHANGES))("a transcript that is %s is read afresh, and its old backup stays", async (change) => {
    const sandbox = scratch();
    const transcript = sandbox.transcript("codex").turn("Hello.");
    const start = readFileSync(transcript.path).length;
    await compacted(sandbox, transcript.turn(RULE));
    const [first] = await backupsOf(sandbox, transcript);
    CHANGES[change](transcript, start);

    const { text } = await compacted(sandbox, transcript.turn("Never force-push."));
    const history = readFileSync(join(sandbox.folder(transcript), "history.md"), "utf8");
    for (const shown of [text, history]) {
      expect(shown).toContain("Never force-push.");
      expect(shown).not.toContain("vendor");
    }
    expect(first).toContain(RULE);
    expect(await backupsOf(sandbox, transcript)).toEqual([first, expect.not.stringContaining("vendor")]);
  });

  it("a transcript that is moved keeps its rules and its archive", async () => {
    const sandbox = scratch();
    const transcript = sandbox.transcript("claude").turn(RULE);
    await compacted(sandbox, transcript);
    const moved = join(sandbox.root, ".claude/projects/elsewhere");
    renameSync(join(transcript.path, ".."), moved);
    transcript.path = join(moved, `${transcript.id}.jsonl`);
    const { text } = await compacted(sandbox, transcript.turn("Go on."));
    expect(text).toContain(RULE);
    expect(text).toContain(moved);
    expect(await backupsOf(sandbox, transcript)).toHaveLength(2);
  });

  it("a transcript that is deleted costs no backup, and the reason is logged", async () => {
    const sandbox = scratch();
    const transcript = sandbox.transcript("claude").turn(RULE);
    await compacted(sandbox, transcript);
    rmSync(transcript.path);
    expect(await sandbox.hook("precompact", transcript)).toMatchObject({ status: 0, stdout: "" });
    expect(sandbox.log("claude")).toContain("a file is missing");
    expect(await backupsOf(sandbox, transcript)).toEqual([expect.stringContaining(RULE)]);
  });

  it("an ancestor that was missing is read once it is back, compressed or not", () => {
    const sandbox = scratch();
    const parent = sandbox.transcript("codex").turn(RULE);
    const bytes = readFileSync(parent.path);
    const history_base = { thread_id: parent.id, end_byte_offset: bytes.length };
    const child = sandbox.transcript("codex", { meta: { history_base } }).turn("Go on.");
    rmSync(parent.path);
    const { progress, prompts } = eventsOf(child);
    expect(prompts).toEqual(["Go on."]);
    writeFileSync(`${parent.path}.zst`, asZstd(bytes));
    expect(eventsOf(child, { from: progress })).toMatchObject({ prompts: [RULE, "Go on."], progress: { missing: [] } });
  });
});

describe("a format that we no longer understand", () => {
  const addUnknown = (transcript) => {
    for (let count = 0; count < 25; count++) transcript.write({ type: "utterance", words: "Never force-push." });
    return transcript;
  };

  it.each(HOSTS)("is not passed off as an empty session on %s", async (host) => {
    const sandbox = scratch();
    const { notice } = await sandbox.compact(addUnknown(sandbox.transcript(host)));
    expect(notice).toMatch(/nothing could be restored: 25 of .* records were not understood/);
  });

  it("is reported when it has no lines", async () => {
    const sandbox = scratch();
    const transcript = sandbox.transcript("claude").turn(RULE);
    writeFileSync(transcript.path, edited(transcript.path, "\n", "\r"));
    const { notice } = await sandbox.hook("sessionstart state", transcript, { source: "compact" });
    expect(notice).toContain("its format may have changed");
  });

  it("is reported when it begins late in a long session", async () => {
    const sandbox = scratch();
    const transcript = sandbox.transcript("claude").turn(RULE);
    for (let call = 0; call < 100; call++) transcript.shell("make");
    const { text, notice } = await sandbox.compact(addUnknown(transcript));
    expect(text).toContain(RULE);
    expect(notice).toContain("its format may have changed");
  });
});

it("a hand-made payload may have a BOM, CRLF, blank lines and invalid UTF-8", async () => {
  const sandbox = scratch();
  const { id, path } = sandbox.transcript("claude").turn(RULE);
  const json = JSON.stringify({ session_id: id, transcript_path: path, source: "compact" }, null, 2);
  const input = Buffer.concat([
    Buffer.from('\xef\xbb\xbf\r\n{"x":"\xff",', "latin1"),
    Buffer.from(`${json.slice(1)}\n\n`.replaceAll("\n", "\r\n")),
  ]);
  expect((await sandbox.run(["sessionstart", "record"], { input })).stdout).toContain(RULE);
});
