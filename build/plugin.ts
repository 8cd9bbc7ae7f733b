import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { globSync } from "tinyglobby";
import { buildBundle } from "./bundle.ts";
import { MANIFESTS } from "./manifests.ts";
import { licenceNotices } from "./notices.ts";

/** Contents by path from the repository's root. */
export type Files = Map<string, string>;

const BUNDLE_PATH = "plugin/compact-plus.mjs";

/** All that the build makes. The hosts copy `plugin/` alone and drop links, so it holds real copies. */
export async function assemble(root: string): Promise<Files> {
  const bundle = await buildBundle(root);
  const copies = ["LICENSE", ...globSync("skills/**", { cwd: root })];
  return new Map([
    [BUNDLE_PATH, bundle.text],
    ["plugin/NOTICES.md", licenceNotices(root, bundle.inputs)],
    ...Object.entries(MANIFESTS).map(([path, data]): [string, string] => [path, `${JSON.stringify(data, null, 2)}\n`]),
    ...copies.map((path): [string, string] => [`plugin/${path}`, readFileSync(join(root, path), "utf8")]),
  ]);
}

/** The files that are missing, different or left over. */
export function staleFiles(root: string, files: Files): string[] {
  const paths = new Set([...files.keys(), ...globSync("plugin/**", { cwd: root, dot: true })]);
  return [...paths].filter(
    (path) => !existsSync(join(root, path)) || readFileSync(join(root, path), "utf8") !== files.get(path),
  );
}

export function writeFiles(root: string, files: Files): void {
  for (const path of staleFiles(root, files)) {
    const text = files.get(path);
    mkdirSync(dirname(join(root, path)), { recursive: true });
    if (text === undefined) rmSync(join(root, path));
    else writeFileSync(join(root, path), text, { mode: path === BUNDLE_PATH ? 0o755 : 0o644 });
  }
}
