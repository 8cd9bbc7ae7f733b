import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BUNDLE } from "../support/sandbox.mjs";
import { hosts, openLab } from "./lab/index.mjs";

const ID = "compact-plus@compact-plus";

async function doctor(lab, args = [], env = {}) {
  const { code, stdout } = await lab.run(process.execPath, [BUNDLE, "doctor", ...args], { env });
  return `${stdout}exit ${code}`;
}

function edit(path, change) {
  writeFileSync(path, change(readFileSync(path, "utf8")));
}

test("doctor follows Claude Code's install through enabling, disabling and disableAllHooks", async () => {
  const lab = await openLab("claude");
  expect(await doctor(lab)).toMatch(/Claude Code\n +note +The plugin is not installed/);
  await lab.install();
  expect(await doctor(lab)).toMatch(/ok +compact-plus@compact-plus \S+ is installed[\s\S]*exit 0$/);
  await lab.cli(["plugin", "disable", ID]);
  expect(await doctor(lab)).toContain(`Fix: claude plugin enable ${ID}`);
  await lab.cli(["plugin", "enable", ID]);
  edit(join(lab.configDir, "settings.json"), (text) => JSON.stringify({ ...JSON.parse(text), disableAllHooks: true }));
  expect(await doctor(lab)).toMatch(/All hooks are turned off[\s\S]*exit 1$/);
});

test("doctor follows Codex's trust, which an update voids", async () => {
  const lab = await openLab("codex");
  await lab.install({ trust: false });
  expect(await doctor(lab)).toMatch(/have not been trusted[\s\S]*exit 1$/);
  await lab.trust();
  expect(await doctor(lab)).toMatch(/ok +Its \d+ hooks are trusted[\s\S]*exit 0$/);

  appendFileSync(join(lab.home, "marketplace/plugin/NOTICES.md"), "\n");
  await lab.cli(["plugin", "add", ID]);
  expect(await doctor(lab)).toMatch(/changed since its hooks were trusted[\s\S]*exit 1$/);
  expect(await doctor(lab, [], { PATH: lab.tmp })).toMatch(/note .*could not be asked/);
  await lab.trust();
  expect(await doctor(lab)).toMatch(/hooks are trusted[\s\S]*exit 0$/);

  const config = join(lab.configDir, "config.toml");
  edit(config, (text) => text.replace("trusted_hash", "enabled = false\ntrusted_hash"));
  expect(await doctor(lab)).toMatch(/Only \d+ of its \d+ hooks[\s\S]*exit 1$/);
  edit(config, (text) => `features.hooks = false\n${text}`);
  expect(await doctor(lab)).toMatch(/All hooks are turned off[\s\S]*exit 1$/);
});

test.each(hosts)("doctor --backend reaches %s's own provider", async (host) => {
  const lab = await openLab(host);
  await lab.install();
  expect(await doctor(lab, ["--backend"])).toMatch(new RegExp(`The backend ${host}\\S* wrote notes[\\s\\S]*exit 0$`));
});
