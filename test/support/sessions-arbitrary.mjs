// Random sessions for fast-check, in any script.
import fc from "fast-check";
import { HOSTS } from "./sandbox.mjs";

const PHRASES = [
  "Never touch the vendor folder.",
  "Use tabs, not spaces.",
  "yes",
  "Shall I drop the table?",
  "The build failed because the cache was stale.",
  "I chose the queue instead of polling.",
  "\npin: keep the API stable\n",
  "本番のデータベースは絶対に変更しないでください。",
  "لا تحذف الملفات.",
  "ห้ามลบไฟล์",
  "👩‍👩‍👧 𠮷野家",
  "\n- first\n- second\n",
  "\n```\ncode\n```\n",
];

const phrase = fc.oneof(
  { weight: 6, arbitrary: fc.constantFrom(...PHRASES) },
  fc.string({ unit: "grapheme", minLength: 1 }),
  fc
    .tuple(fc.constantFrom(...PHRASES, "😀", "x"), fc.integer({ min: 2, max: 300 }))
    .map(([text, times]) => text.repeat(times)),
);
const text = fc.array(phrase, { minLength: 1, maxLength: 4 }).map((phrases) => phrases.join(" "));
export const path = fc
  .tuple(fc.constantFrom("/src", "/my folder", "/資料", "/😀"), fc.integer({ min: 1, max: 250 }))
  .map(([folder, depth]) => folder.repeat(depth));

const step = fc.oneof(
  { weight: 3, arbitrary: fc.tuple(fc.constant("user"), text) },
  { weight: 3, arbitrary: fc.tuple(fc.constant("agent"), text, fc.record({ final: fc.boolean() })) },
  { weight: 2, arbitrary: fc.tuple(fc.constant("shell"), fc.constantFrom("npm test", "make", "ls"), text, fc.nat(2)) },
  fc.tuple(fc.constant("edit"), path),
  fc.tuple(fc.constantFrom("endTurn", "boundary")),
  fc.tuple(fc.constant("tasks"), text),
  fc.tuple(fc.constant("rewind"), fc.nat(5)),
);

export const sessions = fc.record({
  host: fc.constantFrom(...HOSTS),
  steps: fc.array(step, { maxLength: 40, size: "max" }),
});

/** Writes a session. Gives its transcript and, by line, the prompts that no rewind took back. */
export function writeSession(sandbox, { host, steps }) {
  const transcript = sandbox.transcript(host);
  const prompts = [];
  const prompt = (text) => {
    prompts.push({ text, line: transcript.lines + 1, parent: transcript.leaf });
    transcript.user(text);
  };
  prompt("Begin.");
  for (const [name, ...args] of steps) {
    if (name === "user") prompt(args[0]);
    else if (name === "tasks" && host === "claude")
      transcript.tool("TodoWrite", { todos: [{ content: args[0], status: "pending" }] });
    else if (name === "tasks") transcript.tool("update_plan", { plan: [{ step: args[0], status: "pending" }] });
    else if (name !== "rewind") transcript[name](...args);
    else if (host === "claude" && prompts.length > args[0] + 1) {
      transcript.leaf = prompts.splice(-1 - args[0])[0].parent;
      prompt("Try another way.");
    }
  }
  return { transcript, prompts: new Map(prompts.map(({ line, text }) => [line, text])) };
}
