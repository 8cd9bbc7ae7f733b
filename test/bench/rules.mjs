// Plants standing rules in all Claude Code sessions of a corpus, joined end to end, and compacts that again and again.
import { Sandbox } from "../support/sandbox.mjs";
import { isTypedPrompt, recordsOf } from "./corpus.mjs";
import { random, shuffled } from "./random.mjs";

const PINS = [
  "Release notes go in docs/CHANGES.txt",
  "請求まわりのコードは変更しない",
  "port 8443 belongs to the proxy",
];

/** Half of the rules get a turn of their own, in which the agent may say them back, and half end another prompt. */
function scatter(records, rules, seed) {
  const next = random(seed);
  const prompts = records.filter(isTypedPrompt);
  const stretch = prompts.length / rules.length;
  const place = (index) => prompts[Math.floor(index * stretch + next() * (stretch - 1))];
  return new Map(
    shuffled(rules, next).map(({ text }, index) => [
      place(index),
      { text, alone: index % 2 === 0, saidBack: index % 4 === 0 },
    ]),
  );
}

/** For each compaction, how many of the rules and pins typed so far are in the briefing word for word. */
export async function replayRules(sessions, rules, compactions, seed) {
  const records = sessions
    .flatMap(({ lines }) => recordsOf(lines))
    .filter(({ subtype, isCompactSummary }) => subtype !== "compact_boundary" && !isCompactSummary);
  const planted = scatter(records, rules, seed);
  const sandbox = new Sandbox({}, "bench-");
  const transcript = sandbox.transcript("claude");
  const [typed, results] = [[], []];
  const pins = PINS.map((pin) => `pin: ${pin}`);
  for (const [index, record] of records.entries()) {
    const rule = planted.get(record);
    if (rule) typed.push(rule.text);
    if (rule?.alone) transcript.turn(rule.text, rule.saidBack ? `Understood: ${rule.text}` : "Understood.");
    const joint = typed.length % 4 === 0 ? " " : "\n\n";
    const message =
      rule && !rule.alone ? { message: { role: "user", content: record.message.content + joint + rule.text } } : {};
    if (isTypedPrompt(record) && pins.length > 0) transcript.turn(pins.pop(), "Pinned.");
    const { uuid, parentUuid, sessionId, ...unlinked } = record;
    if (uuid) transcript.chain({ ...unlinked, ...message });
    else transcript.write(record);
    if (index + 1 < (records.length * (results.length + 1)) / compactions) continue;
    const { text } = await sandbox.compact(transcript);
    const lost = typed.filter((words) => !text.includes(words));
    results.push({
      typed: typed.length,
      lost,
      pinsKept: PINS.filter((pin) => text.includes(pin)).length,
      pins: PINS.length - pins.length,
    });
  }
  await sandbox.close();
  return results;
}
