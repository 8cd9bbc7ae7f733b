// The Responses API, as far as Codex needs it.

const texts = (content) =>
  typeof content === "string" ? [content] : (content ?? []).map((part) => part.text ?? part.encrypted_content ?? "");

function kindOf(metadata, headers) {
  if (metadata.request_kind === "compaction") return "compact";
  if (headers["x-codex-parent-thread-id"]) return "subagent";
  // The TUI asks for a title in a thread of its own.
  return metadata.request_kind === "turn" && metadata.thread_source !== "thread_title" ? "main" : "side";
}

function describe(body, headers) {
  const metadata = JSON.parse(headers["x-codex-turn-metadata"] ?? "{}");
  const text = body.input.flatMap((item) => texts(item.content ?? item.output ?? item.encrypted_content)).join("\n");
  const output = texts(body.input.findLast((item) => item.output)?.output).join("\n");
  return { kind: kindOf(metadata, headers), thread: metadata.thread_id, text, output };
}

function outputItems({ text, calls }, request, serial) {
  const serverSide = request.body.input.some(({ type }) => type === "compaction_trigger");
  if (serverSide) return [{ type: "compaction", encrypted_content: text }];

  const phase = calls.length ? "commentary" : "final_answer";
  const message = { type: "message", role: "assistant", phase, content: [{ type: "output_text", text }] };
  return [...(text ? [message] : []), ...calls.map((call, index) => ({ call_id: `call_${serial}_${index}`, ...call }))];
}

function events(reply, request, serial) {
  const id = `resp_${serial}`;
  const usage = { input_tokens: reply.tokens - 10, output_tokens: 10, total_tokens: reply.tokens };
  return [
    { type: "response.created", response: { id } },
    ...outputItems(reply, request, serial).map((item) => ({ type: "response.output_item.done", item })),
    { type: "response.completed", response: { id, usage } },
  ];
}

export const responsesApi = { path: "/v1/responses", describe, events };
