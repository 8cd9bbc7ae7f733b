/** @type {import("esbuild").BuildOptions} */
export default {
  entryPoints: ["src/main.ts"],
  bundle: true,
  platform: "node",
  target: "node20.19",
  format: "esm",
  mainFields: ["module", "main"],
  loader: { ".md": "text" },
  // Each lazily imported handler becomes a chunk of its own. build/bundle.ts minifies them and packs them into the one file.
  splitting: true,
  outdir: "plugin",
  legalComments: "none",
};
