import { appendFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { abridgeBytes } from "../../src/transcript/abridge.ts";
import { openTranscript } from "../../src/transcript/compressed.ts";
import { asZstd, backupsOf, compacted, eventsOf, RULE, scratch } from "../support/faults.mjs";
import { HOSTS } from "../support/sandbox.mjs";

const MB = 1024 * 1024;
const filled = (unit, bytes) => unit.repeat(bytes / Buffer.byteLength(unit));
const abridged = (value) => JSON.parse(String(abridgeBytes(Buffer.from(JSON.stringify(value)))));

describe("a long line", () => {
  it("keeps both ends of each long string, whole characters and every other field", () => {
    const unit = fc.array(fc.constantFrom("a", "word ", "日", "😀", "\n", '"', "\\n", "\x01"), { minLength: 1 });
    const property = fc.property(unit, (pieces) => {
      const text = filled(pieces.join(""), 2.1 * MB);
      const { before, long, nested } = abridged({ before: 1, long: text, nested: JSON.stringify({ cmd: text }) });
      const [head, tail] = long.split(/ \[… \d+ bytes cut\] /);
      expect(before).toBe(1);
      expect(text.startsWith(head) && text.endsWith(tail)).toBe(true);
      expect(Math.min(head.length, tail.length)).toBeGreaterThan(50_000);
      expect(JSON.parse(nested).cmd).toContain("bytes cut]");
    });
    fc.assert(property, { seed: 1, numRuns: 12 });
  });

  it("has no word halved, since it may be a secret", () => {
    const word = "0123456789abcdefghijklmnopqrstuvwxyz";
    for (const size of [1.2 * MB, 3 * MB]) {
      const [prompt] = eventsOf(
        scratch()
          .transcript("claude")
          .user(filled(`${word} `, size)),
      ).prompts;
      expect(new Set(prompt.replace(/\[… \d+ \w+ cut\]/, "").split(/\s+/))).toEqual(new Set([word]));
    }
  });

  it("keeps its ends when it has no spaces", () => {
    const text = `始め${"あ".repeat(600_000)}${"x".repeat(5)}終わり`;
    const plain = `start${"-".repeat(1.5 * MB)}end`;
    const { prompts } = eventsOf(scratch().transcript("claude").user(text).user(plain));
    expect(prompts.map((prompt) => prompt.slice(0, 2) + prompt.slice(-3))).toEqual(["始め終わり", "stend"]);
  });

  it("is read when it is made of many large strings, as a boundary with images is", () => {
    const images = Array.from({ length: 30 }, () => ({ image_url: "A".repeat(900_000) }));
    const transcript = scratch().transcript("codex");
    transcript.write({ type: "compacted", payload: { message: "", replacement_history: images } });
    expect(eventsOf(transcript).events.at(-1)).toMatchObject({ kind: "boundary", line: 2 });
  });

  it.each(HOSTS)("that is larger than the heap reaches the briefing and the backup on %s", async (host) => {
    const sandbox = scratch({ NODE_OPTIONS: "--max-old-space-size=40" });
    // One wide character makes V8 take two bytes for each of the others.
    const log = `${filled("a line of the log\n", 21 * MB)}終`;
    const transcript = sandbox.transcript(host).user(`${RULE}\n${log}\nFind the cause.`);
    const { text } = await compacted(sandbox, transcript);
    expect(text).toContain(RULE);
    expect(text).toContain("Find the cause.");
    expect((await backupsOf(sandbox, transcript))[0].length).toBeGreaterThan(21 * MB);
  });

  it("on stdin does not keep a briefing from being delivered", async () => {
    const sandbox = scratch();
    const transcript = sandbox.transcript("codex").turn(RULE).boundary();
    await sandbox.hook("postcompact", transcript);
    const { context } = await sandbox.hook("userpromptsubmit", transcript, { prompt: filled("word ", 50 * MB) });
    expect(context).toContain(RULE);
  });
});

it("the record of a large transcript waits for the worker's first read, but not for its notes", async () => {
  const sandbox = scratch({ COMPACT_PLUS_PRIMARY_BACKEND: 'until [ -e "$HOME/go" ]; do sleep 0.05; done' });
  const transcript = sandbox.transcript("claude").turn(RULE);
  for (let index = 0; index < 20; index++) transcript.shell("cat log", "line\n".repeat(200_000));
  await sandbox.hook("precompact", transcript);
  const { context } = await sandbox.hook("sessionstart record", transcript, { source: "compact" });
  expect(context).toContain(RULE);
  expect(readdirSync(sandbox.folder(transcript))).toEqual(
    expect.arrayContaining(["prepared.json", expect.stringMatching(/^job-/)]),
  );
  writeFileSync(join(sandbox.root, "go"), "");
});

describe("nesting", () => {
  const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);

  it.each(HOSTS)("100,000 deep costs no other record on %s", (host) => {
    const transcript = scratch()
      .transcript(host)
      .turn(RULE)
      .tool("mcp_search", { query: "DEEP" }, "DEEP")
      .turn("Go on.");
    writeFileSync(transcript.path, readFileSync(transcript.path, "utf8").replace(/\\?"DEEP\\?"/g, nested(100_000)));
    expect(eventsOf(transcript).prompts).toEqual([RULE, "Go on."]);
  });

  it("millions deep is skipped, and the user is told", async () => {
    const sandbox = scratch();
    const transcript = sandbox.transcript("claude").turn(RULE);
    appendFileSync(transcript.path, `{"type":"user","message":${nested(5_000_000)}}\n`);
    const { text, notice } = await sandbox.compact(transcript.turn("Go on."));
    expect(text).toContain(RULE);
    expect(text).toContain('[L5] (last request, answered) "Go on."');
    expect(notice).toContain("1 record of the transcript had to be skipped as too large");
  });
});

it("a compressed transcript too large to hold gives the right bytes at any offset, in any order", () => {
  const bytes = Buffer.from(Uint32Array.from({ length: 9 * MB }, (_, index) => index).buffer);
  const { path } = scratch().transcript("codex");
  writeFileSync(`${path}.zst`, asZstd(bytes));
  const file = openTranscript(`${path}.zst`);
  expect(file.size).toBe(bytes.length);
  for (const position of [35 * MB, 0, 99_990, 34 * MB, bytes.length - 5, bytes.length])
    expect(file.read(Buffer.alloc(250_000), position).equals(bytes.subarray(position, position + 250_000))).toBe(true);
  file.close();
});
