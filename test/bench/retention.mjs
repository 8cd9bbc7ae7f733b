// How much of what the agent needs is in the briefing. Replays each session of a corpus through the real bundle's hooks.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { HOSTS, Sandbox } from "../support/sandbox.mjs";
import { dialogue, hostSummary, keeps, keptByHost, readCorpus } from "./corpus.mjs";
import { replayRules } from "./rules.mjs";

const USAGE = `usage: node test/bench/retention.mjs CORPUS [--set hard] [--notes FOLDER] [--only REGEX] [--misses]
  --notes  also replay with FOLDER/NAME.md as the backend's reply`;
const RULE_SEEDS = [1, 2, 3];

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: {
    set: { type: "string", default: "hard" },
    notes: { type: "string" },
    only: { type: "string", default: "" },
    misses: { type: "boolean" },
  },
});
const [folder] = positionals;
if (!folder) {
  console.error(USAGE);
  process.exit(2);
}

async function replay(session, env, then) {
  const sandbox = new Sandbox(env, "bench-");
  const transcript = sandbox.transcript(session.host);
  writeFileSync(transcript.path, `${session.lines.slice(0, session.cut).join("\n")}\n`);
  try {
    return await then(sandbox, transcript);
  } finally {
    await sandbox.close();
  }
}

const briefing = (session, env) =>
  replay(session, env, async (sandbox, transcript) => (await sandbox.compact(transcript)).text);
const inText = (session, text) => session.probes.map((probe) => keeps(text, probe));
const afterCompaction = (session, text) => inText(session, `${text}\n${keptByHost(session)}`);
const tail = (session, chars) =>
  dialogue(session)
    .map(({ text }) => text)
    .join("\n")
    .slice(-chars);

async function withNotes(session) {
  const reply = values.notes && resolve(values.notes, `${session.name}.md`);
  if (!reply || !existsSync(reply)) return undefined;
  return afterCompaction(
    session,
    await briefing(session, { COMPACT_PLUS_PRIMARY_BACKEND: 'cat "$REPLY_FILE"', REPLY_FILE: reply }),
  );
}

const recalled = (session) =>
  replay(session, {}, async (sandbox, { path }) => {
    const found = [];
    for (const probe of session.probes) {
      const { stdout } = await sandbox.run(["recall", "--session", path, "--limit", "5", "--", probe.question]);
      found.push(keeps(stdout, probe));
    }
    return found;
  });

const digested = (session) =>
  replay(session, {}, async (sandbox, { path }) =>
    inText(session, (await sandbox.run(["show", path, "--digest"])).stdout),
  );

/** Each gives, for every probe of a session, whether it was kept; or nothing if it does not apply to the session. */
const MEASURES = {
  "briefing, 20,000": async (session) => afterCompaction(session, await briefing(session, {})),
  "briefing, 10,000": async (session) =>
    afterCompaction(session, await briefing(session, { COMPACT_PLUS_BRIEFING_CHARS: "10000" })),
  "briefing with notes": withNotes,
  "host's summary": (session) => hostSummary(session) && inText(session, hostSummary(session)),
  "dialogue tail, 20,000": (session) => afterCompaction(session, tail(session, 20_000)),
  "dialogue tail, 10,000": (session) => afterCompaction(session, tail(session, 10_000)),
  digest: digested,
  "recall, top 5": recalled,
};

const all = readCorpus(folder, values.set);
const sessions = all.filter(({ name }) => new RegExp(values.only).test(name));
const kinds = [...new Set(sessions.flatMap(({ probes }) => probes.map(({ kind }) => kind)))].sort();
const share = (results) => {
  const kept = results.filter((result) => result.kept).length;
  return results.length === 0 ? "" : `${Math.round((100 * kept) / results.length)}% ${kept}/${results.length}`;
};

const rows = {};
for (const [measure, run] of Object.entries(MEASURES)) {
  const results = [];
  for (const session of sessions) {
    for (const [index, kept] of ((await run(session)) || []).entries())
      results.push({ ...session.probes[index], session, kept });
  }
  if (results.length === 0) continue;
  rows[measure] = Object.fromEntries([
    ["all", share(results)],
    ...HOSTS.map((host) => [host, share(results.filter(({ session }) => session.host === host))]),
    ...kinds.map((kind) => [kind, share(results.filter((result) => result.kind === kind))]),
  ]);
  for (const { session, line, question } of values.misses ? results.filter(({ kept }) => !kept) : []) {
    console.log(`${measure}: missed ${session.name} L${line}: ${question}`);
  }
}
console.table(rows);

if (existsSync(join(folder, "rules.json")) && !values.only) {
  const rules = JSON.parse(readFileSync(join(folder, "rules.json"), "utf8"));
  const joined = all.filter(({ host }) => host === "claude");
  const kept = ({ typed, lost }) => `${typed - lost.length}/${typed}`;
  for (const seed of RULE_SEEDS) {
    const results = await replayRules(joined, rules, 10, seed);
    console.log(
      `rules, scattering ${seed}: ${kept(results[2])} at the third compaction, ${kept(results[9])} at the tenth`,
    );
    if (values.misses) for (const text of results[9].lost) console.log(`  lost: ${text}`);
  }
  const last = (await replayRules(joined, rules, 20, RULE_SEEDS[0])).at(-1);
  console.log(`pins: ${last.pinsKept}/${last.pins} after twenty compactions`);
}
