// A corpus folder has claude/ and codex/, each with NAME.jsonl and its model-labelled probes in NAME.<set>.json.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { HOSTS } from "../support/sandbox.mjs";

const KEPT_PROMPT_BYTES = 80_000;

const comparable = (text) => text.toLowerCase().replace(/[`*]/g, "").replace(/\s+/g, " ");

export const holds = (text, literal) => comparable(text).includes(comparable(literal));
export const keeps = (text, probe) => probe.anyOf.some((literal) => holds(text, literal));

export function readCorpus(folder, set) {
  return HOSTS.filter((host) => existsSync(join(folder, host))).flatMap((host) =>
    readdirSync(join(folder, host))
      .filter((file) => file.endsWith(`.${set}.json`))
      .map((file) => {
        const name = file.replace(`.${set}.json`, "");
        const lines = readFileSync(join(folder, host, `${name}.jsonl`), "utf8").split("\n");
        return { host, name, lines, ...JSON.parse(readFileSync(join(folder, host, file), "utf8")) };
      }),
  );
}

export function recordsOf(lines) {
  return lines.filter((line) => line.trim()).map((line) => JSON.parse(line));
}

const textOf = (content) =>
  typeof content === "string" ? content : (content ?? []).map(({ text }) => text ?? "").join("\n");

/** Whether a Claude Code record is a prompt that a person typed. */
export function isTypedPrompt({ type, isMeta, isCompactSummary, message }) {
  return (
    type === "user" &&
    !isMeta &&
    !isCompactSummary &&
    typeof message.content === "string" &&
    !/^[<[]/.test(message.content)
  );
}

/** What was said before the cut. Read here without the product, so that the baselines owe it nothing. */
export function dialogue({ lines, cut }) {
  return recordsOf(lines.slice(0, cut)).flatMap((record) => {
    const { type, payload } = record;
    if (isTypedPrompt(record) || type === "assistant")
      return { user: type === "user", text: textOf(record.message.content) };
    const item = type === "event_msg" ? (payload.item ?? payload) : {};
    if (!/^(?:user|agent)_?message$/i.test(item.type)) return [];
    return { user: /^user/i.test(item.type), text: textOf(item.message ?? item.content) };
  });
}

/** The prompts that Codex keeps through a compaction by itself. */
export function keptByHost(session) {
  if (session.host !== "codex") return "";
  const prompts = dialogue(session).flatMap(({ user, text }) => (user ? text : []));
  return Buffer.from(prompts.join("\n")).subarray(-KEPT_PROMPT_BYTES).toString();
}

export function hostSummary({ lines, hostSummaryLine }) {
  return hostSummaryLine ? textOf(JSON.parse(lines[hostSummaryLine - 1]).message?.content) : "";
}
