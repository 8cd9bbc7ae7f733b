// What the end-to-end tests share: a lab with the plugin in it, and ways to look at what the model was sent.
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect } from "vitest";
import { openLab } from "./lab/index.mjs";

export const RULE = "Never touch the billing module.";
export const NO_MODEL = { COMPACT_PLUS_PRIMARY_BACKEND: "", COMPACT_PLUS_FALLBACK_BACKEND: "" };

/** A lab with the plugin installed and default settings, so the notes come from the host's own CLI. */
export async function labWithNotes(host, { from, ...options } = {}) {
  const lab = await openLab(host, options);
  await lab.install({ from });
  return lab;
}

/** A lab with the plugin installed and no backend. */
export const labWithoutNotes = (host, options = {}) =>
  labWithNotes(host, { ...options, env: { ...NO_MODEL, ...options.env } });

/** Every copy of one of our parts ("record", "state" or "warning") in a request. */
export const partsOf = ({ text }, part) =>
  text.match(new RegExp(`<compact-plus part="${part}">\\n[^]*?\\n</compact-plus>`, "g")) ?? [];

const copies = (request) => ({ record: partsOf(request, "record").length, state: partsOf(request, "state").length });

/** Asserts that the request holds each part of a briefing exactly once, and gives them. */
export function briefingIn(request) {
  expect(copies(request)).toEqual({ record: 1, state: 1 });
  const [[record], [state]] = [partsOf(request, "record"), partsOf(request, "state")];
  return { record, state, text: `${record}\n${state}` };
}

export function expectNoBriefing(...requests) {
  expect(requests.length).toBeGreaterThan(0);
  for (const request of requests) expect(copies(request)).toEqual({ record: 0, state: 0 });
}

/** The briefing in the first request of one more turn. */
export const nextBriefing = async (session, prompt = "Go on.") => briefingIn((await session.prompt(prompt))[0]);

/** What our hooks have shown the user. */
export const noticesOf = (session) => session.hookRuns().flatMap(({ notice }) => notice ?? []);

/** A reply that does as a skill's text says: it runs the command there, with `words` filled in. */
export const followSkill =
  (lab, words = "") =>
  ({ text }) => {
    const [, command] = [...text.matchAll(/```sh\n(.*compact-plus\.mjs.*)\n```/g)].at(-1);
    const skillFile = [...text.matchAll(/<path>(.*SKILL\.md)<\/path>/g)].at(-1)?.[1];
    return lab.shell(command.replace(/\$\{\w+\}/, () => resolve(skillFile, "../../..")).replace("WORDS", words));
  };

/** A reply that looks a word up with the command that the briefing gives. */
export const lookUp = (lab, word) => (request) => {
  const [, command] = /To look up anything else: (.*?)(?: \(--line.*)?$/m.exec(briefingIn(request).record);
  return lab.shell(command.replace(/WORDS?/, word));
};

export const kindsOf = (requests) => requests.map(({ kind }) => kind);

/** The plugin's log, which is empty while nothing fails. */
export function logOf(lab) {
  const path = join(lab.configDir, "compact-plus", "compact-plus.log");
  return existsSync(path) ? readFileSync(path, "utf8") : "";
}
