// How long a compaction takes in the real hosts when the summary and the notes take 3 s each.
import { createClaudeLab } from "../e2e/lab/claude/lab.mjs";
import { createCodexLab } from "../e2e/lab/codex/lab.mjs";
import { notesReply } from "../e2e/lab/mock.mjs";
import { median } from "./timing.mjs";

const DELAY_MS = 3000;
const ROUNDS = 5;
const NOTE = "A token bucket was chosen, since a fixed window lets bursts through";

/** From the user's /compact to the model's next request. */
async function seconds(createLab, withPlugin) {
  const lab = await createLab();
  try {
    if (withPlugin) await lab.install();
    const session = await lab.start();
    await session.prompt("Add rate limiting.");
    await session.prompt("Pick an algorithm.");
    lab.mock.queue("compact", { text: "The summary.", delayMs: DELAY_MS });
    lab.mock.queue("notes", { text: notesReply({ "Session Decisions": `- ${NOTE}` }), delayMs: DELAY_MS });
    const started = Date.now();
    await session.compact();
    const [request] = await session.prompt("Go on.");
    if (request.text.includes(NOTE) !== withPlugin) throw new Error("the notes are not where they belong");
    return (request.at - started) / 1000;
  } finally {
    await lab.close();
  }
}

const rows = {};
for (const [host, createLab] of Object.entries({ claude: createClaudeLab, codex: createCodexLab })) {
  const samples = { alone: [], "with the plugin": [] };
  for (let round = 0; round < ROUNDS; round++)
    for (const [name, times] of Object.entries(samples)) times.push(await seconds(createLab, name !== "alone"));
  rows[host] = Object.fromEntries(Object.entries(samples).map(([name, times]) => [name, median(times)]));
}
console.table(rows);
