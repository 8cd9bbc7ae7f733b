import { backupFolder, statePath } from "../store/documents.ts";
import { historyPath } from "../store/history.ts";
import { count } from "../text/shorten.ts";
import { backendsOf } from "../thread/backends.ts";
import { jobFor } from "../thread/start.ts";
import { type WorkReport, work } from "../thread/work.ts";
import type { HookCall } from "./hook.ts";
import { report } from "./report.ts";

function notesLines({ attempts }: WorkReport, backends: readonly string[]): string[] {
  if (backends.length === 0) return ["no backend is set, so no model was called"];
  if (!attempts) return ["nothing is new since the last notes, so no model was called (--force calls it anyway)"];
  return attempts.map(({ backend, ms, inputBytes, failure }) => {
    const result = failure ? `failed: ${failure.reason}. ${failure.fix}` : "wrote them";
    return `${backend} was sent ${inputBytes} bytes and after ${(ms / 1000).toFixed(1)} s ${result}`;
  });
}

/** The worker's job in the foreground, with an account of it. */
export async function precompactByHand({ thread, payload, force }: HookCall, focus: string): Promise<undefined> {
  const done = await work(thread, jobFor(thread, { kind: "compaction", model: payload.model }), {
    byHand: true,
    force,
    focus,
  });
  const { understood, skipped } = done.reading.progress;
  const { empty, contents, trouble } = done.summary;
  const rows = [
    ["Read", `${thread.transcript} (${thread.host.title}): ${count(understood, "record")}, ${skipped} skipped`],
    ["Found", empty ? "no conversation" : contents || "the agent's work"],
    ...notesLines(done, backendsOf(thread)).map((line) => ["Notes", line]),
    ["State", statePath(thread.folder)],
    ["History", historyPath(thread.folder)],
    ...(done.backup ? [["Backup", `version ${done.backup.number} in ${backupFolder(thread.folder)}`]] : []),
    ...[trouble, ...done.failures].filter(Boolean).map((problem) => ["Problem", problem]),
  ];
  report(rows.map(([name, text]) => `${`${name}:`.padEnd(9)}${text}`).join("\n"));
  return undefined;
}
