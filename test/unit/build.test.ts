import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { assemble, staleFiles } from "../../build/plugin.ts";
import { Sandbox } from "../support/sandbox.mjs";

const root = fileURLToPath(new URL("../..", import.meta.url));
const read = (path) => readFileSync(join(root, path), "utf8");

test("the committed plugin is what the source builds", async () => {
  expect(staleFiles(root, await assemble(root)), "run `npm run build`").toEqual([]);
});

test("a changed, a missing and a left-over file all count as stale", async () => {
  const copy = mkdtempSync(join(tmpdir(), "stale-"));
  onTestFinished(() => rmSync(copy, { recursive: true }));
  for (const folder of ["plugin", ".claude-plugin"])
    cpSync(join(root, folder), join(copy, folder), { recursive: true });
  writeFileSync(join(copy, "plugin/compact-plus.mjs"), "");
  writeFileSync(join(copy, "plugin/extra.txt"), "");
  rmSync(join(copy, "plugin/LICENSE"));
  expect(staleFiles(copy, await assemble(root))).toEqual([
    "plugin/compact-plus.mjs",
    "plugin/LICENSE",
    "plugin/extra.txt",
  ]);
});

test("every version number agrees", async () => {
  const sandbox = new Sandbox();
  onTestFinished(() => sandbox.close());
  const { version } = JSON.parse(read("package.json"));
  const files = ["package-lock.json", "plugin/.claude-plugin/plugin.json", "plugin/.codex-plugin/plugin.json"];
  for (const file of files) expect(JSON.parse(read(file)).version, file).toBe(version);
  expect(/^## (\S+)/m.exec(read("CHANGELOG.md"))?.[1]).toBe(version);
  expect((await sandbox.run(["--version"])).stdout).toContain(`compact-plus/${version} `);
});

test("on a Node that is too old a hook exits 0 and says so, and a command fails", async () => {
  const sandbox = new Sandbox({ NODE_OPTIONS: "--import=data:text/javascript,process.getBuiltinModule=undefined" });
  onTestFinished(() => sandbox.close());
  const hook = await sandbox.hook("sessionstart state", sandbox.transcript("claude").turn("Hello."));
  expect(hook).toMatchObject({ status: 0, notice: expect.stringContaining("needs Node") });
  expect(await sandbox.run(["list"])).toMatchObject({ status: 1, stderr: expect.stringContaining("needs Node") });
});
