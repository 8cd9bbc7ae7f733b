// The scripted model. Each host's api.mjs supplies the wire format.
//
// A request is { kind, thread, text, output, at, headers, body }. `text` is all its messages and tool results, and
// `output` the newest tool result alone. Its kind is
//   main      a turn of the thread itself        subagent  a turn of one of its subagents
//   compact   the host's summary call            notes     from a nested `claude -p` or `codex exec`
//   side      anything else, such as a title
//
// A reply is a text, or { text, calls, tokens, delayMs, status, error }, or a function (it may be async) that
// makes one from the request. `tokens` is the context size to report; `status` makes it an HTTP error.
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { serve } from "./server.mjs";

export const NESTED_HEADER = "x-lab-nested";

/** As a reply's `tokens`, forces compaction: mid-turn if the reply calls a tool, else at the next prompt. */
export const FULL_CONTEXT = 900_000;

const HEADINGS = [
  "Active Plan",
  "Current Phase",
  "TaskList Summary",
  "Session Decisions",
  "Constraints and Blockers",
  "Worker Topology",
  "Skills Invoked",
  "Editing Files",
  "Failed Attempts",
  "Recovery Notes",
];

/** A backend's reply with all ten headings, e.g. `notesReply({ "Session Decisions": "- Use a token bucket." })`. */
export const notesReply = (sections = {}) =>
  ["# Compact Prep State", ...HEADINGS.map((heading) => `## ${heading}\n${sections[heading] ?? ""}`)].join("\n");

/** Starts the mock for `api`, which is `{ path, describe(body, headers), events(reply, request, serial) }`. */
export async function startMock(scratch, api) {
  const requests = [];
  const defaults = { main: "ok", subagent: "done", compact: "HOST-SUMMARY", notes: notesReply(), side: "ok" };
  const queues = Object.fromEntries(Object.keys(defaults).map((kind) => [kind, []]));

  async function replyTo(request) {
    const scripted = queues[request.kind].shift() ?? defaults[request.kind];
    const reply = typeof scripted === "function" ? await scripted(request) : scripted;
    return { calls: [], tokens: 1000, ...(typeof reply === "string" ? { text: reply } : reply) };
  }

  const url = await serve(scratch, async (incoming, response) => {
    const { method, headers } = incoming;
    const raw = await buffer(incoming).catch(() => undefined); // The caller was killed in mid-request.
    if (!raw || method !== "POST" || incoming.url.split("?")[0] !== api.path) return response.writeHead(404).end("{}");

    const body = JSON.parse(raw);
    const request = { ...api.describe(body, headers), at: Date.now(), headers, body };
    if (headers[NESTED_HEADER]) request.kind = "notes";
    const serial = requests.push(request);
    const reply = await replyTo(request);
    if (reply.delayMs) await sleep(reply.delayMs, undefined, { ref: false });

    if (reply.status) {
      const error = { type: "invalid_request_error", message: reply.error ?? "scripted failure" };
      response.writeHead(reply.status, { "content-type": "application/json" });
      return response.end(JSON.stringify({ type: "error", error }));
    }
    const frame = (event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;
    response.writeHead(200, { "content-type": "text/event-stream" });
    return response.end(api.events(reply, request, serial).map(frame).join(""));
  });

  return {
    url,
    /** Every request so far, in order of arrival. */
    requests,
    /** The reply to each kind of request when none is queued. Assign to change one. */
    defaults,
    /** Queues replies for the next requests of a kind. */
    queue: (kind, ...replies) => queues[kind].push(...replies),
    /** The requests of one kind so far. */
    seen: (kind) => requests.filter((request) => request.kind === kind),
    /** Runs `action` and gives the requests that came meanwhile, but for notes and side calls, whose timing varies. */
    async during(action) {
      const from = requests.length;
      await action();
      return requests.slice(from).filter(({ kind }) => kind !== "notes" && kind !== "side");
    },
  };
}
