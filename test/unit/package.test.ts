import { execFileSync } from "node:child_process";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { openSandbox } from "../support/notes.mjs";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

// For a git dependency with a non-empty `build` script, npm first installs every devDependency, both hosts included.
// The bundle is committed, so the build runs as `prebuild`. With an empty cache and no network, the git case proves it.
test.each(["npm pack", "a git URL"])("installed from %s, the command runs with only the files it needs", (origin) => {
  const sandbox = openSandbox({ npm_config_offline: "true", npm_config_update_notifier: "false" });
  const source = join(sandbox.root, "source");
  for (const name of ["package.json", "package-lock.json", "LICENSE", "plugin", "src", "build"])
    cpSync(join(ROOT, name), join(source, name), { recursive: true });
  const run = (command, args, cwd = sandbox.project) =>
    execFileSync(command, args, { cwd, env: sandbox.env, encoding: "utf8", stdio: "pipe" }).trim();

  function publish() {
    if (origin === "npm pack") return join(source, run("npm", ["pack", "--silent"], source));
    run("git", ["init"], source);
    run("git", ["add", "."], source);
    run("git", ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "commit", "-m", "Publish"], source);
    return `git+${pathToFileURL(source)}`;
  }
  const prefix = join(sandbox.root, "prefix");
  run("npm", ["install", "--global", "--prefix", prefix, publish()]);

  expect(readdirSync(join(prefix, "lib/node_modules/compact-plus"), { recursive: true }).sort()).toEqual([
    "LICENSE",
    "package.json",
    "plugin",
    "plugin/NOTICES.md",
    "plugin/compact-plus.mjs",
  ]);
  sandbox.transcript("codex").turn("Add a limiter.");
  expect(run(join(prefix, "bin/compact-plus"), ["show"])).toContain("Add a limiter.");
});
