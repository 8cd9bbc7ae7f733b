import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { redact } from "../../src/text/redact.ts";
import { redactAnswer } from "../../src/text/secrets/answer.ts";
import { redactPrinted } from "../../src/text/secrets/printed.ts";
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

test.each([
  "printenv DB_PASSWORD",
  'cd api && echo "$STRIPE_API_KEY"',
  "echo $HOME; echo $NPM_TOKEN",
  "gh auth token 2>/dev/null || true",
  "cat /run/secrets/db_password",
  "gcloud auth application-default print-access-token",
  "op read op://dev/db/password",
])("the word that %j prints is a secret", (command) => {
  expect(redactPrinted(`Using the default profile\n${PLAIN}\n`, command)).toBe(
    "Using the default profile\n[redacted]\n",
  );
});

test.each([
  "printenv NODE_ENV",
  "echo $TOKEN_PATH",
  "echo $NPM_TOKEN | wc -c",
  'curl -H "Authorization: $(gh auth token)" localhost',
  "gh auth token > token; git rev-parse HEAD",
  "cat src/token.go",
  "cat /etc/passwd",
])("the word that %j prints stays", (command) => {
  expect(redactPrinted(HASH, command)).toBe(HASH);
});

test("a line of .pgpass loses its password, and a time or a place in a file stays", () => {
  expect(redact(`db.internal:5432:orders:app:${PLAIN}\n*:*:*:ops:${WORD}`)).toBe(
    "db.internal:5432:orders:app:[redacted]\n*:*:*:ops:[redacted]",
  );
  for (const text of ["main.go:5432:12:error:undefined", "arn:aws:logs:*:*:log-group:name:stream"])
    expect(redact(text)).toBe(text);
});

test.each(HOSTS)("on %s a secret that a command printed reaches neither a backend nor recall", async (host) => {
  const sandbox = openSandbox();
  const backend = scriptedBackend(sandbox);
  const session = sandbox.transcript(host).user("Check the staging login.");
  session.shell("printenv DB_PASSWORD", `${PLAIN}\n`).agent("It is set.").endTurn();
  await sandbox.compact(session);
  const { stdout } = await sandbox.run(["recall", "redacted", PLAIN, "--session", session.path]);
  for (const text of [backend.inputs().join(), stdout]) {
    expect(text).toContain("[redacted]");
    expect(text).not.toContain(PLAIN);
  }
});
