// Background work and plans in each host's format, with one interface so that a test can run on both.
export function notification(id, status, summary, result = "") {
  const frame = `<task-id>${id}</task-id>\n<status>${status}</status>\n<summary>${summary}</summary>`;
  return `<task-notification>\n${frame}\n<result>${result}</result>\n</task-notification>`;
}

function notify(transcript, content) {
  transcript.write({ type: "queue-operation", operation: "enqueue", content });
  transcript.write({ type: "queue-operation", operation: "dequeue" });
  return transcript.chain({ type: "user", origin: { kind: "task-notification" }, message: { content } });
}

/** `id` is all digits, as Codex's are. */
export function startShell(transcript, id, command) {
  if (transcript.host === "codex")
    return transcript.tool("exec_command", { cmd: command }, `Process running with session ID ${id}\nOutput:\n`);
  const output = `Command running in background with ID: ${id}.`;
  return transcript.tool("Bash", { command }, output, { toolUseResult: { backgroundTaskId: id } });
}

export function endShell(transcript, id, command, exit) {
  if (transcript.host === "codex")
    return transcript.completed({ type: "CommandExecution", process_id: id, command, exit_code: exit });
  const [status, end] = exit ? ["failed", `failed with exit code ${exit}`] : ["completed", "completed (exit code 0)"];
  return notify(transcript, notification(id, status, `Background command "${command}" ${end}`));
}

export function startAgent(transcript, id, task) {
  if (transcript.host === "codex")
    return transcript.tool("spawn_agent", { message: task }, JSON.stringify({ agent_id: id }));
  const toolUseResult = { agentId: id, status: "async_launched" };
  return transcript.tool("Agent", { description: task }, "Async agent launched.", { toolUseResult });
}

export function endAgent(transcript, id, report) {
  if (transcript.host === "claude") return notify(transcript, notification(id, "completed", "Agent finished", report));
  const notice = JSON.stringify({ agent_path: id, status: { completed: report } });
  const text = `<subagent_notification>\n${notice}\n</subagent_notification>`;
  return transcript.message("user", text, "multi_agent.subagent_notification");
}

/** A plan that the user let the agent go on with. */
export function agreePlan(transcript, title) {
  const plan = `# ${title}\n1. Do it`;
  if (transcript.host === "codex")
    return transcript.completed({ type: "Plan", text: plan }).endTurn().user("Implement the plan.");
  return transcript.tool("ExitPlanMode", { plan }, "User has approved your plan.", { toolUseResult: { plan } });
}

/** `tasks` maps each text to its status. */
export function setTasks(transcript, tasks) {
  const entries = Object.entries(tasks);
  return transcript.host === "codex"
    ? transcript.tool("update_plan", { plan: entries.map(([step, status]) => ({ step, status })) }, "Plan updated")
    : transcript.tool("TodoWrite", { todos: entries.map(([content, status]) => ({ content, status })) });
}

/** An edit that the tool would not make. */
export function missEdit(transcript, path) {
  if (transcript.host === "claude")
    return transcript.tool("Edit", { file_path: path }, "<tool_use_error>String not found.</tool_use_error>", {
      error: true,
    });
  const patch = `*** Begin Patch\n*** Update File: ${path}\n@@\n-a\n+b\n*** End Patch`;
  return transcript.tool("apply_patch", patch, "apply_patch verification failed: Failed to find expected lines");
}

export const REFUSAL = "The user doesn't want to proceed with this tool use. The tool use was rejected.";
