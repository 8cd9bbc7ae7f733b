// The Messages API, as far as Claude Code needs it.

const texts = (content = []) =>
  typeof content === "string" ? [content] : content.flatMap((block) => texts(block.text ?? block.content));

const textOf = (messages) => messages.flatMap((message) => texts(message.content)).join("\n");

function outputOf({ messages }) {
  const result = messages.flatMap(({ content }) => content).findLast(({ type }) => type === "tool_result");
  return texts(result?.content).join("\n");
}

function describe(body, headers) {
  const agent = headers["x-claude-code-agent-id"];
  const last = textOf(body.messages.filter(({ role }) => role === "user").slice(-1));
  const found = {
    thread: agent ?? headers["x-claude-code-session-id"],
    text: textOf(body.messages),
    output: outputOf(body),
  };
  if (/do not call any tools/i.test(last) && last.includes("<summary>")) return { kind: "compact", ...found };
  if (!body.tools?.length) return { kind: "side", ...found };
  return { kind: agent ? "subagent" : "main", ...found };
}

const blockEvents = ([content_block, delta], index) => [
  { type: "content_block_start", index, content_block },
  { type: "content_block_delta", index, delta },
  { type: "content_block_stop", index },
];

function events({ text, calls, tokens }, request, serial) {
  const blocks = calls.map(({ name, input }, index) => [
    { type: "tool_use", id: `toolu_${serial}_${index}`, name, input: {} },
    { type: "input_json_delta", partial_json: JSON.stringify(input) },
  ]);
  // The host retries a summary that lacks the tag.
  const said = request.kind === "compact" ? `<summary>${text}</summary>` : text;
  if (text) {
    blocks.unshift([
      { type: "text", text: "" },
      { type: "text_delta", text: said },
    ]);
  }
  const usage = {
    input_tokens: 10,
    cache_creation_input_tokens: 90,
    cache_read_input_tokens: Math.max(tokens - 100, 0),
    output_tokens: 20,
  };
  const message = { id: `msg_${serial}`, type: "message", role: "assistant", model: request.body.model, usage };
  return [
    { type: "message_start", message: { ...message, content: [], stop_reason: null, stop_sequence: null } },
    ...blocks.flatMap(blockEvents),
    { type: "message_delta", delta: { stop_reason: calls.length ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

export const messagesApi = { path: "/v1/messages", describe, events };
