import { randomUUID } from "node:crypto";
import { openChannel, readRecords } from "../json-lines.mjs";
import { waitFor } from "../wait.mjs";

const HEADLESS = [
  ["--print", "--verbose", "--include-hook-events"],
  ["--input-format", "stream-json", "--output-format", "stream-json"],
  ["--permission-prompt-tool", "stdio"],
].flat();

const allow = ({ input }) => ({ behavior: "allow", updatedInput: input });

/**
 * One headless Claude Code process. `args` and `env` are added to its own. `answer(request)` decides on permissions
 * and questions, and by default allows all. A background task that ends starts a turn of its own, which `prompt`
 * can take for the one it waits for.
 */
export function openSession(lab, options = {}, id = randomUUID(), opening = ["--session-id", id]) {
  const { args = [], env, permissionMode = "manual", answer = allow } = options;
  const child = lab.spawn(lab.binary, [...HEADLESS, "--permission-mode", permissionMode, ...opening, ...args], { env });
  const channel = openChannel(child, ({ type, request, request_id }) => {
    if (type !== "control_request" || request.subtype !== "can_use_tool") return;
    channel.send({ type: "control_response", response: { subtype: "success", request_id, response: answer(request) } });
  });

  async function control(request) {
    const request_id = randomUUID();
    channel.send({ type: "control_request", request_id, request });
    const { response } = await channel.next(request.subtype, (message) => message.response?.request_id === request_id);
    return response;
  }

  const prompts = () => session.transcript().filter((record) => record.promptSource);

  const session = {
    id,
    /** All that the host has printed. */
    events: channel.messages,
    /** Runs one turn, in which the model gives `replies` in order. Gives the turn's requests. */
    prompt: (text, replies = []) =>
      lab.mock.during(async () => {
        lab.mock.queue("main", ...replies);
        session.steer(text);
        const result = await channel.next(`the end of "${text}"`, ({ type }) => type === "result");
        session.id = result.session_id; // `/clear` changes it.
      }),
    /** Sends a message without waiting, as a user does in mid-turn. */
    steer: (text) => channel.send({ type: "user", message: { role: "user", content: text } }),
    /** Compacts by hand. Gives the requests. */
    compact: (instructions = "") => session.prompt(`/compact ${instructions}`.trim()),
    /** Exits and resumes in a new process. Gives the new session. */
    async resume() {
      await session.close();
      return openSession(lab, options, session.id, ["--resume", session.id]);
    },
    /** Exits and forks. Gives the fork; `resume` still brings back the parent. */
    async fork() {
      await session.close();
      const forkId = randomUUID();
      return openSession(lab, options, forkId, ["--resume", session.id, "--fork-session", "--session-id", forkId]);
    },
    /** Goes back to before the prompt `text`. Unlike the TUI's rewind, this one leaves a record in the transcript. */
    async rewind(text) {
      const isTarget = ({ message }) => message.content === text;
      const target = await waitFor(`"${text}" in the transcript`, () => prompts().findLast(isTarget), 10_000);
      const reply = await control({
        subtype: "rewind_conversation",
        target_message_uuid: target.uuid,
        last_seen_user_message_uuid: prompts().at(-1).uuid,
      });
      if (!reply.response?.rewound) throw new Error(`The rewind was refused: ${JSON.stringify(reply)}`);
    },
    /**
     * The hook runs that this process reported, as `{ event, ok, notice }`. The notice is what the user is shown.
     * Claude Code does not report PreCompact or PostCompact.
     */
    hookRuns: () =>
      channel.messages
        .filter(({ subtype }) => subtype === "hook_response")
        .map(({ hook_event, outcome, stdout }) => ({
          event: hook_event,
          ok: outcome === "success",
          notice: stdout.startsWith("{") ? JSON.parse(stdout).systemMessage : undefined,
        })),
    /** What the host has asked the user to allow. */
    permissionPrompts: () => channel.messages.filter(({ request }) => request?.subtype === "can_use_tool"),
    transcriptPath: () => lab.transcriptPath(session.id),
    /** The transcript's records. It lags a little behind a running session. */
    transcript: () => (session.transcriptPath() ? readRecords(session.transcriptPath()) : []),
    close: channel.close,
  };
  return session;
}
