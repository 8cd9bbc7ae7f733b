import { basename } from "node:path";
import { build } from "esbuild";
import options from "../esbuild.config.mjs";
import { asFunctionBody } from "./chunk.ts";
import { coreChunk } from "./core.ts";

const BANNER = `#!/usr/bin/env node
// compact-plus, built from src/ by \`npm run build\`. Licences: LICENSE and NOTICES.md.
// Each line of chunks() is a piece of the program as a JSON string. It is compiled when it is first imported.
`;

/**
 * V8 scans all of a file before it runs any, and for the whole program that alone is more than a routine hook may cost.
 * A comment is what it passes over fastest, three times as fast as a string. Node's own modules are loaded late, too.
 * On a Node that cannot do that, a hook still exits 0, and the one that would have briefed the agent tells the user why not.
 */
const LOADER = `const source = String(chunks);
const loaded = new Map();
const loadLater = async (name) => load(name);
function load(name) {
  if (!Object.hasOwn(places, name)) return process.getBuiltinModule(name);
  if (!loaded.has(name)) {
    const body = JSON.parse(source.slice(...places[name]));
    loaded.set(name, new Function("load", "loadLater", "bundleUrl", body)(load, loadLater, import.meta.url));
  }
  return loaded.get(name);
}
if (process.getBuiltinModule) load("./main.js");
else {
  const message = "compact-plus needs Node 20.19, or 22.3 or later, and got " + process.version;
  console.error(message);
  if (process.argv[3] === "state") console.log(JSON.stringify({ systemMessage: message }));
  if (!process.env.CLAUDE_PLUGIN_ROOT) process.exitCode = 1;
}
`;

export interface Bundle {
  text: string;
  /** The files that went into it. */
  inputs: string[];
}

/** One character beyond ASCII would make Node decode the whole file the slow way, into twice the memory. */
function asciiJson(text: string): string {
  return JSON.stringify(text).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export async function buildBundle(root: string): Promise<Bundle> {
  const { outputFiles, metafile } = await build({
    ...options,
    absWorkingDir: root,
    write: false,
    metafile: true,
    plugins: [coreChunk],
  });
  let chunks = "function chunks() {\n";
  const places: Record<string, [start: number, end: number]> = {};
  for (const { path, text } of outputFiles) {
    const json = asciiJson(asFunctionBody(text));
    chunks += `// ${basename(path)} ${json}\n`;
    places[`./${basename(path)}`] = [chunks.length - json.length - 1, chunks.length - 1];
  }
  return {
    text: `${BANNER}${chunks}}\nconst places = ${JSON.stringify(places)};\n${LOADER}`,
    inputs: Object.keys(metafile.inputs),
  };
}
