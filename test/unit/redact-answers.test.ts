import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { redactAnswer } from "../../src/text/secrets/answer.ts";
import { openSandbox, scriptedBackend } from "../support/notes.mjs";
import { HOSTS } from "../support/sandbox.mjs";

/** Secrets are built here, so that no scanner finds one in the repository. */
const WORD = ["hunter", "2!x"].join("");
const PLAIN = ["sword", "fish"].join("");
const RANDOM = createHash("sha256").update("key").digest("base64").replace(/[+/=]/g, "");
const HASH = createHash("sha1").update("commit").digest("hex");

test.each([
  ["What is the DB password?", PLAIN],
  ["Database password?", PLAIN],
  ["What is the API key for staging?", HASH],
  ["Which password should I use?", WORD],
  ["DBのパスワードを教えてください", PLAIN],
  ["Wie lautet das Kennwort?", WORD],
  ["", RANDOM],
  ["", `\`${RANDOM}\`\n`],
])("after %j, answer %# is a secret", (question: string, answer: string): void => {
  expect(redactAnswer(answer, question)).toBe("[redacted]");
});

test.each([
  ["What is the DB password?", "skip"],
  ["What is the DB password?", "$DB_PASSWORD"],
  ["What is the DB password?", "Read it from the vault"],
  ["Should I rotate the password?", "Rotate"],
  ["Which password hash?", "argon2id"],
  ["Where is the token kept?", "localStorage"],
  ["Where is the API key?", "config/keys2.json"],
  ["Which commit added the token?", HASH],
  ["Which auth library?", "next-auth@5"],
  ["What is the primary key?", "order_id"],
  ["", HASH],
  ["", "3f2b8c1e-9d4a-4e7b-a1c5-0f6d2e8b7a94"],
  ["", "feature/JIRA-12a3b4c-login"],
  ["", "TestRefresh2xWhenStale"],
])("after %j, the answer %j stays", (question: string, answer: string): void => {
  expect(redactAnswer(answer, question)).toBe(answer);
});

test.each(HOSTS)("on %s a secret given as an answer reaches no file, backend or briefing", async (host: string) => {
  const sandbox = openSandbox();
  const backend = scriptedBackend(sandbox);
  const question = "What is the DB password?";
  const input = { questions: [{ id: "db", question }] };
  const session = sandbox.transcript(host).user("Connect to staging.");
  if (host === "claude") session.tool("AskUserQuestion", input, `User has answered: "${question}"="${PLAIN}". Go on.`);
  else session.tool("request_user_input", input, JSON.stringify({ answers: { db: { answers: [PLAIN] } } }));
  session.agent("And the API key?").endTurn().turn(RANDOM);

  const { text } = await sandbox.compact(session);
  await sandbox.settled();
  const folder = sandbox.folder(session);
  const stored = readdirSync(folder)
    .filter((name: string): boolean => /\.(?:md|json)$/.test(name))
    .map((name: string): string => readFileSync(join(folder, name), "utf8"));
  const everything = [text, ...stored, ...backend.inputs()].join("\n");
  expect(text).toMatch(/DB password\?.*\[redacted\]/);
  expect([PLAIN, RANDOM].filter((secret: string): boolean => everything.includes(secret))).toEqual([]);
});
