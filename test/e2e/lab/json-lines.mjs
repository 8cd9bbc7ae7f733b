import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { waitFor } from "./wait.mjs";

/** The records of a JSONL file, less a last line that is still being written. */
export const readRecords = (path) =>
  readFileSync(path, "utf8")
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));

/** Talks JSON lines with a host process. `onMessage` sees each message as it arrives. */
export function openChannel(child, onMessage) {
  const messages = [];
  let stderr = "";
  let closed = false;

  child.stderr.setEncoding("utf8").on("data", (text) => {
    stderr += text;
  });
  child.on("close", () => {
    closed = true;
  });
  createInterface({ input: child.stdout }).on("line", (line) => {
    if (!line.startsWith("{")) return;
    messages.push(JSON.parse(line));
    onMessage(messages.at(-1));
  });

  return {
    messages,
    send: (message) => child.stdin.write(`${JSON.stringify(message)}\n`),
    /** The first message that `matches`, from index `from` on. */
    next: (what, matches, from = messages.length) =>
      waitFor(
        () => `${what}\n${stderr}`,
        () => {
          const found = messages.slice(from).find(matches);
          if (!found && closed) throw new Error(`The host exited before ${what}\n${stderr}`);
          return found;
        },
      ),
    /** Lets the host exit by itself, so that its transcript is complete. */
    async close() {
      child.stdin.end();
      await waitFor("the host to exit", () => closed);
    },
  };
}
