import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import * as v from "valibot";
import { fields, parseJson } from "../../text/json.ts";
import { VERSION } from "../../version.ts";
import { findExecutable } from "../executable.ts";
import { codexBackend } from "./backend.ts";

const PATIENCE_MS = 20_000;

const Hook = v.object({ pluginId: v.nullish(v.string()), enabled: v.boolean(), trustStatus: v.string() });
export type ListedHook = v.InferOutput<typeof Hook>;
const Listing = v.object({ data: v.tuple([v.object({ hooks: v.array(Hook) })]) });

/**
 * The hooks as Codex itself judges them, or nothing if it cannot be asked. Trust hangs on a hash of the plugin's folder
 * whose recipe is Codex's own, so its files do not tell. No thread is started and no model is called.
 */
export async function listHooks(): Promise<ListedHook[] | undefined> {
  const command = findExecutable("codex", process.env, codexBackend.locations(process.env));
  if (!command) return undefined;
  const server = spawn(command, ["app-server"], { stdio: ["pipe", "pipe", "ignore"], timeout: PATIENCE_MS });
  // A server that fails closes its output, which ends the loop below.
  for (const emitter of [server, server.stdin]) emitter.on("error", () => {});
  const send = (message: object): void => void server.stdin.write(`${JSON.stringify(message)}\n`);
  try {
    send({ id: 1, method: "initialize", params: { clientInfo: { name: "compact-plus", version: VERSION } } });
    for await (const line of createInterface({ input: server.stdout })) {
      const { id, result } = fields(parseJson(line));
      if (id === 2) return v.is(Listing, result) ? result.data[0].hooks : undefined;
      if (id !== 1) continue;
      send({ method: "initialized" });
      send({ id: 2, method: "hooks/list", params: { cwds: [process.cwd()] } });
    }
    return undefined;
  } finally {
    server.stdin.end();
    server.stdout.resume();
  }
}
