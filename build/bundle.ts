import { basename } from "node:path";
import { build, transformSync } from "esbuild";
import options from "../esbuild.config.mjs";

/**
 * V8 scans every function of a file before it runs any, and for the whole program that alone is more than a routine
 * hook may cost. So each of esbuild's chunks is kept as a string, which is cheap to pass over, and compiled when it is
 * first imported. Node's own modules are then loaded as late, too.
 */
const LOADER = `const loaded = new Map();
function load(name) {
  if (!Object.hasOwn(chunks, name)) return process.getBuiltinModule(name);
  if (!loaded.has(name)) {
    const module = { exports: {} };
    loaded.set(name, module);
    new Function("module", "require", "bundleUrl", chunks[name])(module, load, import.meta.url);
  }
  return loaded.get(name).exports;
}
load("./main.js");
`;

export interface Bundle {
  text: string;
  /** The files that went into it. */
  inputs: string[];
}

function asFunctionBody(chunk: string): string {
  const define = { "import.meta.url": "bundleUrl" };
  return transformSync(chunk, {
    format: "cjs",
    minify: true,
    define,
    supported: { "dynamic-import": false },
    banner: '"use strict";',
  }).code;
}

export async function buildBundle(root: string): Promise<Bundle> {
  const { outputFiles, metafile } = await build({ ...options, absWorkingDir: root, write: false, metafile: true });
  const chunks = outputFiles.map(
    ({ path, text }) => `${JSON.stringify(`./${basename(path)}`)}: ${JSON.stringify(asFunctionBody(text))},\n`,
  );
  const banner =
    "#!/usr/bin/env node\n// compact-plus, built from src/ by `npm run build`. Licences: LICENSE and NOTICES.md.\n";
  return { text: `${banner}const chunks = {\n${chunks.join("")}};\n${LOADER}`, inputs: Object.keys(metafile.inputs) };
}
