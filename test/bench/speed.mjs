// What users wait for, as whole processes, side by side with an empty Node start and with another plugin.
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { parseArgs } from "node:util";
import { gzipSync } from "node:zlib";
import { BUNDLE, HOSTS, PLUGIN, Sandbox } from "../support/sandbox.mjs";
import { grower } from "./sessions.mjs";
import { alternate, fire, handles, median, timed } from "./timing.mjs";

const USAGE = `usage: node test/bench/speed.mjs [options]
  --sizes 0.1,3,30,300   megabytes of transcript
  --hosts claude,codex
  --rounds 31            for each hook; a tenth as many for what is slow
  --corpus FOLDER        repeat real sessions instead of making some up
  --peer FOLDER          another plugin, run through its hooks/hooks.json on Claude Code's format
  --peer-backend NAME    the variable that holds the peer's backend command`;
const text = (fallback) => ({ type: "string", ...(fallback && { default: fallback }) });
const { values } = parseArgs({
  options: {
    sizes: text("0.1,3,30,300"),
    hosts: text(HOSTS.join()),
    rounds: text("31"),
    corpus: text(),
    peer: text(),
    "peer-backend": text(),
    help: { type: "boolean" },
  },
});
if (values.help || (values.peer && !values["peer-backend"])) {
  console.error(USAGE);
  process.exit(values.help ? 0 : 2);
}

const SUMMARY_MS = 3000;
const BACKEND = "COMPACT_PLUS_PRIMARY_BACKEND";
const BACKEND_SECONDS = 2;
const NEW_BYTES = 100_000;
const LISTED_SESSIONS = 1000;
const [rounds, peer] = [Number(values.rounds), values.peer && resolve(values.peer)];
const slowRounds = Math.max(Math.round(rounds / 10), 1);
const SCRIPTS = {
  "empty.mjs": "",
  "bare.mjs": `import { createReadStream } from "node:fs"; import { createInterface } from "node:readline";
    for await (const line of createInterface({ input: createReadStream(process.argv[2]), crlfDelay: Infinity })) JSON.parse(line);`,
  "memory.cjs": `process.on("exit", () => console.error("\\n" + process.resourceUsage().maxRSS));`,
  "reply.md": readFileSync(new URL("../../prompts/state-summary.md", import.meta.url), "utf8").replace(
    /^[\s\S]*(?=# Compact Prep State)/,
    "",
  ),
};
const ROUTINE = {
  UserPromptSubmit: { prompt: "Carry on." },
  PostToolUse: { tool_name: "Bash", tool_response: "ok" },
  Stop: { last_assistant_message: "Done.", model: "claude-opus-5-6", context_window: { context_window_size: 1e6 } },
  PostCompact: { trigger: "auto" },
};

function openSandbox() {
  const sandbox = new Sandbox({}, "bench-");
  for (const [name, script] of Object.entries(SCRIPTS)) writeFileSync(join(sandbox.root, name), script);
  const node = (args, input) => () => timed(`node ${args}`, { env: sandbox.env, cwd: sandbox.project, input });
  return { sandbox, node, empty: node("../empty.mjs"), command: (args, input) => node(`"${BUNDLE}" ${args}`, input) };
}

/** All that the host waits for hooks in one compaction, up to the next request, in empty starts at that time. */
async function compaction(plugin, variable, sandbox, transcript, empty) {
  const base = (await alternate({ empty }, 7)).empty;
  const env = { [variable]: `cat >/dev/null; sleep ${BACKEND_SECONDS}; cat "${sandbox.root}/reply.md"` };
  const event = (name, payload) => fire(plugin, sandbox, transcript, name, payload, env);
  const before = await event("PreCompact", { trigger: "auto" });
  await pause(SUMMARY_MS);
  if (transcript.host === "codex") transcript.boundary();
  const after = transcript.host === "codex" ? await event("PostCompact") : undefined;
  const start = await event("SessionStart", { source: "compact" });
  if (start.contexts.length === 0) throw new Error(`${plugin} injected nothing`);
  const { ms } = after ?? (await event("PostCompact"));
  if (transcript.host === "claude") transcript.boundary();
  for (const context of start.contexts) transcript.injected(context);
  await sandbox.settled();
  return (before.ms + start.ms + ms) / base;
}

async function measure(host, megabytes) {
  const { sandbox, node, empty, command } = openSandbox();
  const transcript = sandbox.transcript(host);
  const grow = grower(transcript, values.corpus);
  grow(megabytes * 1e6);
  const path = `"${transcript.path}"`;

  const cold = await alternate(
    {
      empty,
      bare: node(`../bare.mjs ${path}`),
      show: command(`show ${path}`),
      recall: command(`recall why the test fails --session ${path}`),
    },
    slowRounds + 2,
  );
  const memory = (
    await node(`-r ../memory.cjs "${BUNDLE}" precompact`, JSON.stringify({ transcript_path: transcript.path }))()
  ).stderr
    .trim()
    .split("\n")
    .at(-1);

  const waits = { first: [], later: [], resumed: [], peer: [] };
  for (let round = 0; round < slowRounds; round++) {
    rmSync(sandbox.store(host), { recursive: true, force: true });
    if (peer && host === "claude")
      waits.peer.push(await compaction(peer, values["peer-backend"], sandbox, transcript, empty));
    for (const kind of ["first", "later", "resumed"]) {
      // As after an install: the host starts again, and the session is one that we have never read.
      if (kind === "resumed") {
        rmSync(sandbox.store(host), { recursive: true });
        await fire(PLUGIN, sandbox, transcript, "SessionStart", { source: "resume" }, { [BACKEND]: "true" });
        await sandbox.settled();
      }
      grow(Math.min(NEW_BYTES, megabytes * 1e5));
      waits[kind].push(await compaction(PLUGIN, BACKEND, sandbox, transcript, empty));
    }
  }

  const byHand = command("precompact", JSON.stringify({ transcript_path: transcript.path }));
  const worker = () => {
    grow(Math.min(NEW_BYTES, megabytes * 1e5));
    return byHand();
  };
  const out = `--out "${sandbox.tmp}/restored" --force`;
  const warm = await alternate(
    {
      empty,
      worker,
      show: command(`show ${path}`),
      list: command("list --all"),
      doctor: command("doctor"),
      restore: command(`restore ${path} ${out}`),
    },
    slowRounds + 2,
  );

  // A thread of its own for the hooks that announce a compaction, since none follows here.
  const other = { ...transcript, id: "announced" };
  const hook = (plugin, event) => () =>
    fire(plugin, sandbox, event === "PostCompact" ? other : transcript, event, ROUTINE[event]);
  const precompact = async () => {
    const run = await fire(PLUGIN, sandbox, other, "PreCompact", { trigger: "auto" });
    await sandbox.settled();
    await pause(50);
    return run;
  };
  const events = Object.keys(ROUTINE).filter((event) => handles(PLUGIN, host, event));
  const peerPrompt = peer && host === "claude" ? { "peer's UserPromptSubmit": hook(peer, "UserPromptSubmit") } : {};
  const hooks = await alternate(
    {
      empty,
      PreCompact: precompact,
      ...Object.fromEntries(events.map((event) => [event, hook(PLUGIN, event)])),
      ...peerPrompt,
    },
    rounds,
  );
  const forgetting = await command(`forget ${path}`)();
  await sandbox.close();

  const starts = (ms, base = hooks.empty) => Number((ms / base).toFixed(2));
  const { empty: _, ...perHook } = hooks;
  return {
    "empty start, ms": starts(hooks.empty, 1),
    ...Object.fromEntries(Object.entries(perHook).map(([name, ms]) => [name, starts(ms)])),
    "wait, first compaction": starts(median(waits.first), 1),
    "wait, first after a resume": starts(median(waits.resumed), 1),
    "wait, later compaction": starts(median(waits.later), 1),
    ...(waits.peer.length > 0 && {
      "peer's wait / our first": starts(median(waits.peer), median(waits.first)),
      "peer's wait / our resumed": starts(median(waits.peer), median(waits.resumed)),
      "peer's wait / our later": starts(median(waits.peer), median(waits.later)),
    }),
    "worker, later compaction": starts(warm.worker, warm.empty),
    "show, unread": starts(cold.show, cold.empty),
    "show, unread / bare loop": starts(cold.show, cold.bare),
    "first worker's memory, MB": Math.round(memory / 1024),
    recall: starts(cold.recall, cold.empty),
    ...Object.fromEntries(["show", "list", "doctor", "restore"].map((name) => [name, starts(warm[name], warm.empty)])),
    forget: starts(forgetting.ms),
  };
}

async function listing() {
  const { sandbox, empty, command } = openSandbox();
  for (let index = 0; index < LISTED_SESSIONS; index++)
    grower(sandbox.transcript(HOSTS[index % 2]), undefined, index + 1)(100_000);
  const { list, empty: base } = await alternate({ empty, list: command("list") }, slowRounds + 2);
  await sandbox.close();
  return list / base;
}

async function backupRatio() {
  const { sandbox } = openSandbox();
  const transcript = sandbox.transcript("claude");
  const grow = grower(transcript, values.corpus);
  for (let version = 0; version < 20; version++) {
    grow(150_000);
    await sandbox.compact(transcript);
    await sandbox.settled();
  }
  const folder = join(sandbox.folder(transcript), "backups");
  const ratio =
    readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0) /
    gzipSync(readFileSync(transcript.path)).length;
  await sandbox.close();
  return ratio;
}

const table = {};
for (const host of values.hosts.split(",")) {
  for (const megabytes of values.sizes.split(",")) {
    for (const [row, value] of Object.entries(await measure(host, Number(megabytes))))
      table[row] = { ...table[row], [`${host} ${megabytes}`]: value };
  }
}
console.log("In empty Node starts, unless the row says otherwise; columns are megabytes of transcript.");
console.table(table);
console.log(`list with ${LISTED_SESSIONS} sessions: ${(await listing()).toFixed(1)}`);
console.log(`20 backup versions / one gzip: ${(await backupRatio()).toFixed(2)}`);
