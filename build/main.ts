import { fileURLToPath } from "node:url";
import { assemble, writeFiles } from "./plugin.ts";

const root = fileURLToPath(new URL("..", import.meta.url));
writeFiles(root, await assemble(root));
