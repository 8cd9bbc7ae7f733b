import { rmSync } from "node:fs";
import fc from "fast-check";
import { expect, it } from "vitest";
import { RULE, scratch } from "../support/faults.mjs";

/** What a host may do next. A compaction can lose its SessionStart, as when the user exits before the next prompt. */
const COMMON = ["prompt", "compaction", "cancelled compaction", "resume"];
const ACTIONS = {
  claude: [...COMMON, "compaction whose output is lost, then resume"],
  codex: [...COMMON, "tool call", "compaction with no start", "store deleted, then resume"],
};
const RUNS = Number(process.env.RUNS ?? 4);

async function play(sandbox, host, actions) {
  const transcript = sandbox.transcript(host).turn(RULE);
  /** The parts that the model has been given since the last compaction. Null before the first. */
  let given = null;
  const hear = (text) => {
    const parts = text.match(/(?<=^<compact-plus part=")\w+/gm) ?? [];
    if (given) given.push(...parts);
    else expect(parts).toEqual([]);
  };
  const expectOnce = () => expect(given?.toSorted() ?? ["record", "state"]).toEqual(["record", "state"]);
  const routine = async (hook) => {
    const { context } = await sandbox.hook(hook, transcript);
    if (context) transcript.injected(context);
    hear(context);
    expectOnce();
  };
  const resume = async () => {
    hear((await sandbox.start(transcript, "resume")).text);
    expectOnce();
  };
  const steps = {
    prompt: () => routine("userpromptsubmit").then(() => transcript.turn("Go on.")),
    "tool call": () => routine("posttooluse").then(() => transcript.shell("make")),
    "cancelled compaction": () => sandbox.hook("precompact", transcript),
    resume,
    async compaction() {
      given = [];
      hear((await sandbox.compact(transcript)).text);
      expectOnce();
    },
    async "compaction with no start"() {
      given = [];
      await sandbox.hook("precompact", transcript);
      await sandbox.hook("postcompact", transcript.boundary());
    },
    async "compaction whose output is lost, then resume"() {
      given = [];
      await sandbox.hook("precompact", transcript);
      await sandbox.hook("sessionstart record", transcript, { source: "compact" });
      transcript.boundary();
      await resume();
    },
    async "store deleted, then resume"() {
      await sandbox.settled();
      rmSync(sandbox.folder(transcript), { recursive: true, force: true, maxRetries: 5 });
      await resume();
    },
  };
  for (const action of [...actions, "prompt"]) await steps[action]();
}

it.each(Object.keys(ACTIONS))(
  "any order of hook events on %s delivers each part exactly once",
  { timeout: 60_000 * RUNS },
  async (host) => {
    const sandbox = scratch();
    const orders = fc.array(fc.constantFrom(...ACTIONS[host]), { minLength: 6, maxLength: 6 });
    const property = fc.asyncProperty(fc.noBias(orders), (actions) => play(sandbox, host, actions));
    await fc.assert(property, { seed: 1, numRuns: RUNS, endOnFailure: true });
  },
);
