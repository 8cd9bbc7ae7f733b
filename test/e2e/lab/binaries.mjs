// The hosts' install scripts may not have run, so take each native binary straight from its platform package.
import { readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const require = createRequire(import.meta.url);

const platformPackage = (name) => dirname(require.resolve(`${name}-${process.platform}-${process.arch}/package.json`));

export const claudeBinary = () => join(platformPackage("@anthropic-ai/claude-code"), "claude");

export function codexBinary() {
  const vendor = join(platformPackage("@openai/codex"), "vendor");
  const [target] = readdirSync(vendor);
  return join(vendor, target, "bin", "codex");
}
