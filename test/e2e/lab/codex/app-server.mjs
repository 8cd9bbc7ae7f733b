import { openChannel } from "../json-lines.mjs";

const decline = () => ({ decision: "decline" });

/** Starts `codex app-server` and talks JSON-RPC with it. `answer(request)` decides on approvals and questions. */
export async function connect(lab, { args = [], env, answer = decline } = {}) {
  const channel = openChannel(lab.spawn(lab.binary, [...args, "app-server"], { env }), (message) => {
    if (message.method && "id" in message) channel.send({ id: message.id, result: answer(message) });
  });
  let serial = 0;

  async function rpc(method, params) {
    const id = ++serial;
    channel.send({ id, method, params });
    const { result, error } = await channel.next(method, (message) => message.id === id && !message.method);
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }

  await rpc("initialize", { clientInfo: { name: "lab", version: "1" }, capabilities: { experimentalApi: true } });
  channel.send({ method: "initialized" });
  return { ...channel, rpc };
}

/** Trusts the installed hooks, as the review screen does. Gives Codex's `{ hooks, warnings, errors }` for them. */
export async function trustHooks(lab) {
  const server = await connect(lab);
  const { data } = await server.rpc("hooks/list", { cwds: [lab.project] });
  const value = Object.fromEntries(data[0].hooks.map((hook) => [hook.key, { trusted_hash: hook.currentHash }]));
  await server.rpc("config/batchWrite", { edits: [{ keyPath: "hooks.state", value, mergeStrategy: "upsert" }] });
  await server.close();
  return data[0];
}
