import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

/** Makes `import text from "./x.md"` give the file's text, as it does in the bundle. */
const markdownAsText = {
  name: "markdown-as-text",
  enforce: "pre",
  load: (id) => (id.endsWith(".md") ? `export default ${JSON.stringify(readFileSync(id, "utf8"))};` : null),
};

const project = (name, timeout) => ({
  extends: true,
  test: { name, include: [`test/${name}/**/*.test.ts`], testTimeout: timeout, hookTimeout: timeout },
});

export default defineConfig({
  root: fileURLToPath(new URL("..", import.meta.url)),
  plugins: [markdownAsText],
  test: {
    // Each end-to-end test runs a host, its hooks and a worker. More of them at once only slow each other down.
    maxWorkers: 2,
    projects: [project("unit", 60_000), project("e2e", 240_000)],
  },
});
