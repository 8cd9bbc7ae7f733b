import { appendFileSync, copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, it } from "vitest";
import { renderBriefing } from "../../src/briefing/briefing.ts";
import { readers } from "../../src/hosts/readers.ts";
import { SECTIONS } from "../../src/notes/sections.ts";
import { briefingInput } from "../../src/thread/compose.ts";
import { readCheckpoint, readThread, writeCheckpoint } from "../../src/thread/read.ts";
import { scratch, threadOf } from "../support/faults.mjs";
import { path, sessions, writeSession } from "../support/sessions-arbitrary.mjs";

/** `RUNS=2000 npm test -- properties` looks further. */
const options = { seed: 1, numRuns: Number(process.env.RUNS ?? 60), endOnFailure: true };
const budgets = fc.oneof(fc.constantFrom(2000, 20_000), fc.integer({ min: 2000, max: 20_000 }));
const readWhole = (thread) => readThread(thread, { from: undefined });
const asStored = (value) => JSON.parse(JSON.stringify(value));

function checkpointed(thread, reading) {
  mkdirSync(thread.folder, { recursive: true });
  writeCheckpoint(thread, reading, { bytes: 0, fingerprint: 0 });
  const checkpoint = readCheckpoint(thread);
  expect(thread.logged).toEqual([]);
  return checkpoint;
}

function expectPiecesToEqualWhole(thread, shares) {
  const bytes = readFileSync(thread.transcript);
  const whole = readWhole(thread);
  const cuts = shares.map((share) => Math.floor((bytes.length * share) / 10_000)).sort((a, b) => a - b);
  writeFileSync(thread.transcript, "");
  let from = null;
  for (const [index, cut] of [...cuts, bytes.length].entries()) {
    appendFileSync(thread.transcript, bytes.subarray(cuts[index - 1] ?? 0, cut));
    from = checkpointed(thread, readThread(thread, { from: from ?? undefined }));
  }
  expect(asStored(from.ledger)).toEqual(asStored(whole.ledger));
  expect(from.progress.sources).toEqual(whole.progress.sources);
}

const shares = fc.array(fc.noBias(fc.nat(10_000)), { minLength: 1, maxLength: 8 });

function demoThread(sandbox) {
  const transcript = sandbox.transcript("claude");
  copyFileSync(new URL("../fixtures/demo/session.jsonl", import.meta.url), transcript.path);
  return threadOf(sandbox, transcript);
}

it("folding in pieces, through the checkpoint, equals folding at once", () => {
  const sandbox = scratch();
  const property = fc.property(sessions, shares, (session, cuts) => {
    expectPiecesToEqualWhole(threadOf(sandbox, writeSession(sandbox, session).transcript), cuts);
    expectPiecesToEqualWhole(demoThread(sandbox), cuts);
  });
  fc.assert(property, options);
});

it("every part fits its limit and is well-formed", () => {
  const sandbox = scratch();
  const property = fc.property(sessions, budgets, path, fc.boolean(), (session, budget, folder, linked) => {
    const thread = threadOf(sandbox, writeSession(sandbox, session).transcript);
    const input = briefingInput({ ...thread, folder }, readWhole(thread), "store");
    const ancestors = linked ? [1, 2, 3].map((n) => ({ ...input.sources[0], path: `${folder}/${n}.jsonl` })) : [];
    const git = { folder, branch: folder, head: "0123abcde", dirty: [folder, `${folder}/b`] };
    const briefing = renderBriefing(
      { ...input, git, outsidePlan: folder, sources: [...input.sources, ...ancestors] },
      budget,
    );
    for (const [part, text] of Object.entries(briefing)) {
      expect(text.length, part).toBeLessThanOrEqual(budget / 2);
      expect(text.isWellFormed()).toBe(true);
      expect(text).toMatch(new RegExp(`^<compact-plus part="${part}">\\n# [^]*\\n</compact-plus>$`));
    }
    expect(briefing.state.match(/(?<=^## ).*/gm)).toEqual(SECTIONS);
  });
  fc.assert(property, options);
});

it("every quotation of the user is in the live user turn that it names", () => {
  const sandbox = scratch();
  // A quotation is on one line, and has no code fences.
  const squeezed = (text) => text.replace(/[\s`]+/g, "");
  let checked = 0;
  const property = fc.property(sessions, budgets, (session, budget) => {
    const { transcript, prompts } = writeSession(sandbox, session);
    const thread = threadOf(sandbox, transcript);
    const { record } = renderBriefing(briefingInput(thread, readWhole(thread), "none"), budget);
    const section = record.split(/^## /m).find((text) => text.startsWith("The user's words")) ?? "";
    for (const [, line, bullet] of section.matchAll(/^- \[L(\d+)\] (.*)/gm)) {
      const prompt = prompts.get(Number(line)) ?? "";
      // Pins have bullets of their own, and the rest of their message closes up.
      const said = [prompt, prompt.replace(/^\s*pin:.*/gm, "")].map(squeezed).join("\n");
      // A label in brackets may come first, and may itself quote the agent.
      const starts = [...bullet.matchAll(/^"|\) "/g)].map((match) => match.index + match[0].length);
      const passages = (start) => bullet.slice(start, -1).split(/\[… \d+ characters cut\]|…/);
      const isSaid = (start) => passages(start).every((passage) => said.includes(squeezed(passage)));
      expect(starts.some(isSaid), `${bullet} is not in ${said}`).toBe(true);
      checked++;
    }
  });
  fc.assert(property, options);
  expect(checked).toBeGreaterThan(options.numRuns);
});

/** Every place in a record that holds a value. */
function slots(holder) {
  return Object.entries(holder).flatMap(([key, value]) => [
    [holder, key],
    ...(typeof value === "object" && value !== null ? slots(value) : []),
  ]);
}

it("the readers never throw on mutated records, and what they give can be stored and rendered", () => {
  const sandbox = scratch();
  const odd = fc.oneof(
    fc.constantFrom(undefined, null, "", -1, 1e308, [], [null], {}, { toString: 1 }, "__proto__", "constructor"),
    fc.jsonValue(),
  );
  const mutations = fc.array(fc.tuple(fc.noBias(fc.nat()), odd), { minLength: 1, maxLength: 40, size: "max" });
  const property = fc.property(sessions, fc.boolean(), mutations, (session, demo, changes) => {
    const thread = demo ? demoThread(sandbox) : threadOf(sandbox, writeSession(sandbox, session).transcript);
    const records = readFileSync(thread.transcript, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const places = records.flatMap(slots);
    for (const [index, value] of changes) Reflect.set(...places[index % places.length], value);
    const lines = records.map((record) => JSON.stringify(record));

    // The walk would hide a throw, so the reader is called directly first.
    const reader = readers[thread.host.name](thread.transcript, undefined, () => {});
    for (const [index, line] of lines.entries()) reader.read(JSON.parse(line), index + 1);
    writeFileSync(thread.transcript, `${lines.join("\n")}\n`);
    const reading = checkpointed(thread, readWhole(thread));
    expect(renderBriefing(briefingInput(thread, reading, "none"), 20_000).state).toContain("## Recovery Notes");
  });
  fc.assert(property, { ...options, numRuns: 2 * options.numRuns });
});
