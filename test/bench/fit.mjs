// Fits the weights by which the agent's passages are ranked, and writes them to src/briefing/weights.json.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { END, JOINT, phraseShare, START, tokensOf } from "../../src/briefing/phrases.ts";
import { SIGNS } from "../../src/briefing/signs.ts";
import { settingsOf } from "../../src/briefing/surroundings.ts";
import { readThread } from "../../src/thread/read.ts";
import { readCorpus } from "./corpus.mjs";
import { regress } from "./regression.mjs";

const USAGE = `usage: npx tsx test/bench/fit.mjs FOLDER
  FOLDER is laid out like a corpus. Each NAME.needs.json is { project, passages: [{ line, text, need }] },
  with a need from 0 to 1. Passages that it leaves out have none.`;
const WEIGHTS = new URL("../../src/briefing/weights.json", import.meta.url);
/** A phrase that one project uses more than this tells of its subject. Hiragana alone is grammar, whoever uses it. */
const ONE_PROJECT = 0.5;
const GRAMMAR = /^(?=.*[\u3041-\u309f])(?:[\u3041-\u309f、。^$_]|<\w+>)+$/;
const MIN_PASSAGES = 15;
const STEP = 0.02;

const [folder] = process.argv.slice(2);
if (!folder) {
  console.error(USAGE);
  process.exit(2);
}

/** The labels may have been made for passages that were cut in other places. */
const overlaps = (a, b) => a === b || (Math.min(a.length, b.length) > 20 && (a.includes(b) || b.includes(a)));

const examples = readCorpus(folder, "needs").flatMap(({ host, name, project, passages }) => {
  const { ledger } = readThread({ host: { name: host }, transcript: join(folder, host, `${name}.jsonl`) }, {});
  return settingsOf(ledger).map((setting) => {
    const labels = passages.filter(
      ({ line, text }) => line === setting.message.at.line && overlaps(text, setting.text),
    );
    return { setting, project, need: Math.max(0, ...labels.map(({ need }) => need)) };
  });
});
const needs = Float64Array.from(examples, ({ need }) => need);
const odds = new Float64Array(examples.length);

/** Fitted first and alone, since they are all that a language without phrases is ranked by. */
function fitSigns() {
  const rows = Uint32Array.from(examples.keys());
  const columns = Object.entries(SIGNS).map(([name, measure]) => {
    const values = Float64Array.from(examples, ({ setting }) => Number(measure(setting)));
    // Centred columns hardly disturb each other, so few sweeps are needed.
    const mean = name === "base" ? 0 : values.reduce((sum, value) => sum + value) / values.length;
    return { name, mean, rows, values: values.map((value) => value - mean) };
  });
  const weights = regress(columns, needs, odds, { ridge: 20, lasso: 0, sweeps: 100 });
  weights[0] -= columns.reduce((sum, { mean }, index) => sum + mean * weights[index], 0);
  return Object.fromEntries(columns.map(({ name }, index) => [name, Number(weights[index].toFixed(3))]));
}

function phraseColumns() {
  const columns = new Map();
  for (const [row, { setting, project }] of examples.entries()) {
    for (const { excerpt, share } of setting.near) {
      const tokens = tokensOf(excerpt.text);
      const pairs = [...tokens, END].map((token, index) => (tokens[index - 1] ?? START) + JOINT + token);
      for (const phrase of [...tokens, ...pairs]) {
        if (!columns.has(phrase)) columns.set(phrase, { phrase, rows: [], values: [], users: [] });
        const column = columns.get(phrase);
        if (column.rows.at(-1) !== row) {
          column.rows.push(row);
          column.values.push(0);
          if (share === 1) column.users.push(project);
        }
        column.values[column.values.length - 1] += share * phraseShare(tokens);
      }
    }
  }
  const isSpread = (users) =>
    [...new Set(users)].every(
      (project) => users.filter((user) => user === project).length <= ONE_PROJECT * users.length,
    );
  return [...columns.values()].filter(
    ({ phrase, users }) => users.length >= MIN_PASSAGES && (isSpread(users) || GRAMMAR.test(phrase)),
  );
}

/** By weight, highest first. */
function fitPhrases() {
  const columns = phraseColumns();
  const weights = regress(columns, needs, odds, { ridge: 30, lasso: 1, sweeps: 25 });
  const weighed = columns
    .map(({ phrase }, index) => ({ phrase, steps: Math.round(weights[index] / STEP) }))
    .filter(({ steps }) => Math.abs(steps) > 1)
    .sort((a, b) => b.steps - a.steps || (a.phrase < b.phrase ? -1 : 1));
  const grouped = {};
  for (const { phrase, steps } of weighed) {
    const weight = (steps * STEP).toFixed(2);
    grouped[weight] = weight in grouped ? `${grouped[weight]} ${phrase}` : phrase;
  }
  console.log(`${weighed.length} phrases, from ${examples.length} passages`);
  return grouped;
}

writeFileSync(WEIGHTS, `${JSON.stringify({ signs: fitSigns(), phrases: fitPhrases() }, undefined, 2)}\n`);
