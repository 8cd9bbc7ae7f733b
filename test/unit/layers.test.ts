import { readFileSync } from "node:fs";
import { dirname, join } from "node:path/posix";
import { fileURLToPath } from "node:url";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";

const SOURCE = fileURLToPath(new URL("../../src/", import.meta.url));
const LAYERS = "text transcript hosts ledger notes briefing store thread hooks commands".split(" ");
const layerOf = (path) => LAYERS.indexOf(path.split("/")[0]);

const imports = globSync("*/**/*.ts", { cwd: SOURCE }).flatMap((file) =>
  Array.from(readFileSync(SOURCE + file, "utf8").matchAll(/(?:from |import\()"([^"]+)"/g), ([, path]) => ({
    file,
    target: path.startsWith(".") ? join(dirname(file), path) : path,
  })),
);

test("a folder imports only from those before it", () => {
  expect(imports.length).toBeGreaterThan(100);
  expect(imports.filter(({ file, target }) => layerOf(file) < 0 || layerOf(target) > layerOf(file))).toEqual([]);
});

test("only hosts/ looks inside a host's folder", () => {
  const outside = imports.filter(({ file }) => !file.startsWith("hosts/"));
  expect(outside.filter(({ target }) => /^hosts\/\w+\//.test(target))).toEqual([]);
});

test("no module exports a variable, since the bundle's chunks import copies", () => {
  const exporting = (file) => /^export (?:let|var) /m.test(readFileSync(SOURCE + file, "utf8"));
  expect(globSync("**/*.ts", { cwd: SOURCE }).filter(exporting)).toEqual([]);
});
