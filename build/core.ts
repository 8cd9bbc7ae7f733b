import { join, relative, sep } from "node:path";
import type { Plugin } from "esbuild";

/** With what they import, these are what nearly every run needs. */
const CORE = [
  "hooks/hook.ts",
  "hooks/wait-for-transcript.ts",
  "store/flags.ts",
  "transcript/own.ts",
  "store/outside.ts",
  "store/status.ts",
];

/**
 * esbuild makes a chunk for each set of entry points that share a module, which cuts the core into twenty, each with a
 * cost to load. So every lazy import of ours goes through a module that also imports the whole core.
 */
export const coreChunk: Plugin = {
  name: "core-chunk",
  setup(build) {
    const source = `${build.initialOptions.absWorkingDir}/src`;
    build.onResolve({ filter: /./ }, ({ kind, path, resolveDir }) =>
      kind === "dynamic-import" ? { namespace: "lazy", path: lazyPath(source, resolveDir, path) } : undefined,
    );
    build.onLoad({ filter: /./, namespace: "lazy" }, ({ path }) => ({
      resolveDir: source,
      contents: `${CORE.map((module) => `import "./${module}";`).join("")} export * from ${JSON.stringify(path)};`,
    }));
  },
};

/** From `src/`, so that the bundle does not depend on where it was built. */
function lazyPath(source: string, folder: string, path: string): string {
  return path.startsWith(".") ? `./${relative(source, join(folder, path)).replaceAll(sep, "/")}` : path;
}
