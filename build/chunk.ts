import { transformSync } from "esbuild";

/** The statements by which esbuild links its chunks. Unminified, each starts a line. */
const NAMED_IMPORT = /^import \{([^}]*)\} from ("[^"]+");$/gm;
const WHOLE_IMPORT = /^import \* as (\S+) from ("[^"]+");$/gm;
const BARE_IMPORT = /^import ("[^"]+");$/gm;
const LAZY_IMPORT = /\bimport\((?="[^"]+"\))/g;
const EXPORTS = /^export \{([^}]*)\};\s*$(?![\s\S])/m;

/**
 * A chunk as the body of a function of `load`, `loadLater` and `bundleUrl`, which returns its exports.
 * esbuild's own CommonJS would put helpers in every chunk and a getter in every call between two. Here an import is a
 * copy, so no module may export a variable that it assigns again.
 */
export function asFunctionBody(chunk: string): string {
  const body = chunk
    .replace(NAMED_IMPORT, (_all, names: string, from) => `const {${names.replaceAll(" as ", ": ")}} = load(${from});`)
    .replace(WHOLE_IMPORT, "const $1 = load($2);")
    .replace(BARE_IMPORT, "load($1);")
    .replace(LAZY_IMPORT, "loadLater(")
    .replace(EXPORTS, (_all, names: string) => `return {${names.replace(/(\S+) as ([\w$]+)/g, "$2: $1")}};`);
  // Inside a function the names can be shortened, and a statement that was missed above is a syntax error.
  const { code } = transformSync(`function chunk() {\n${body}\n}`, {
    minify: true,
    define: { "import.meta.url": "bundleUrl" },
  });
  return `"use strict";${code.slice(code.indexOf("{") + 1, code.lastIndexOf("}"))}`;
}
