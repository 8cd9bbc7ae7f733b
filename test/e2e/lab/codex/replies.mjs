/** The one model with direct tools and v1 subagents. All others have code mode and v2 subagents. */
const DIRECT_MODEL = "gpt-5.5";

/** Builders of replies that call tools, in the form that `model` uses. */
export function toolReplies(model) {
  const direct = model === DIRECT_MODEL;
  const custom = (name, input) => ({ calls: [{ type: "custom_tool_call", name, input }] });
  const call = (name, args, namespace) => ({
    calls: [{ type: "function_call", name, namespace, arguments: JSON.stringify(args) }],
  });
  const script = (source) => custom("exec", source);
  const nested = (name, input) => script(`text(await tools.${name}(${JSON.stringify(input)}))`);
  const tool = direct ? call : nested;

  function write(path, content) {
    const lines = content.replace(/\n$/, "").split("\n");
    const patch = ["*** Begin Patch", `*** Add File: ${path}`, ...lines.map((line) => `+${line}`), "*** End Patch"];
    return (direct ? custom : nested)("apply_patch", patch.join("\n"));
  }

  let agents = 0;
  const delegateV2 = (message) => [
    call("spawn_agent", { task_name: `task_${++agents}`, message, fork_turns: "none" }, "collaboration"),
    call("wait_agent", { timeout_ms: 120_000 }, "collaboration"),
  ];
  const delegateV1 = (message) => [
    call("spawn_agent", { message }, "multi_agent_v1"),
    ({ body }) => {
      const { agent_id } = JSON.parse(body.input.findLast(({ output }) => output).output);
      return call("wait_agent", { targets: [agent_id], timeout_ms: 120_000 }, "multi_agent_v1");
    },
  ];

  return {
    /** A reply that calls any tool, through a script in code mode. */
    tool,
    /** A reply that makes a plain function call, in either mode. */
    call,
    /** A reply that runs JavaScript in code mode. */
    script,
    /** A reply that runs a command. */
    shell: (cmd) => tool("exec_command", { cmd }),
    /** A reply that creates a file in the project. */
    write,
    /** The replies that start a subagent and wait for it. Queue its own with `mock.queue("subagent", ...)`. */
    delegate: direct ? delegateV1 : delegateV2,
  };
}
