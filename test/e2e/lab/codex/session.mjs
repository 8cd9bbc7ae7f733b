import { readRecords } from "../json-lines.mjs";
import { connect } from "./app-server.mjs";

const textInput = (text) => [{ type: "text", text }];

/**
 * One thread in an app-server process of its own. `thread` is added to the parameters that open it, and `args` and `env`
 * to the process's. `answer(request)` decides on approvals and questions, and by default declines.
 */
export async function openSession(lab, options = {}, opening = { method: "thread/start", turns: [] }) {
  const server = await connect(lab, options);
  const turns = [...opening.turns];
  let { thread } = await server.rpc(opening.method, { cwd: lab.project, threadId: opening.from, ...options.thread });
  const threadId = thread.id;

  const isEvent = (name) => (message) => message.method === name && message.params.threadId === threadId;

  async function runTurn(method, params) {
    const from = server.messages.length;
    await server.rpc(method, { threadId, ...params });
    const ended = await server.next(`the end of ${method}`, isEvent("turn/completed"), from);
    return ended.params.turn.id;
  }

  async function reopen(method) {
    await server.close();
    return openSession(lab, options, { method, from: threadId, turns });
  }

  return {
    id: threadId,
    /** All that the host has sent. */
    events: server.messages,
    /** Calls any app-server method. */
    rpc: server.rpc,
    /** Runs one turn, in which the model gives `replies` in order. Gives the turn's requests. */
    prompt: (text, replies = [], params = {}) =>
      lab.mock.during(async () => {
        lab.mock.queue("main", ...replies);
        turns.push({ text, id: await runTurn("turn/start", { input: textInput(text), ...params }) });
      }),
    /** Sends a message into the running turn. */
    steer(text) {
      const expectedTurnId = server.messages.findLast(isEvent("turn/started")).params.turn.id;
      return server.rpc("turn/steer", { threadId, expectedTurnId, input: textInput(text) });
    },
    /** Compacts by hand. Gives the requests. */
    compact: () => lab.mock.during(() => runTurn("thread/compact/start")),
    /** Exits and resumes in a new process. Gives the new session. */
    resume: () => reopen("thread/resume"),
    /** Exits and forks. Gives the fork; `resume` still brings back the parent. */
    fork: () => reopen("thread/fork"),
    /** Goes back to before the prompt `text`. The thread goes on in a new rollout. */
    async rewind(text) {
      const index = turns.findLastIndex((turn) => turn.text === text);
      if (index < 0) throw new Error(`No turn began with "${text}"`);
      const [first] = turns.splice(index);
      ({ thread } = await server.rpc("thread/revert", { threadId, beforeTurnId: first.id }));
    },
    /** The hook runs that this process reported, as `{ event, ok, notice }`. The notice is what the user is shown. */
    hookRuns: () =>
      server.messages
        .filter(({ method }) => method === "hook/completed")
        .map(({ params: { run } }) => ({
          event: run.eventName.replace(/^./, (letter) => letter.toUpperCase()),
          ok: run.status === "completed",
          notice: run.entries.find(({ kind }) => kind === "warning")?.text,
        })),
    /** What the host has asked the user to allow. */
    permissionPrompts: () => server.messages.filter((message) => message.method && "id" in message),
    transcriptPath: () => thread.path,
    /** The records of the current rollout, without those it builds on. */
    transcript: () => readRecords(thread.path),
    close: server.close,
  };
}
